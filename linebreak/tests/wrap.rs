use skipline_linebreak::*;

#[test]
fn a_long_sentence_breaks_at_its_comma() {
    let lines = wrap(&["When the dough has doubled in size, knock it back and shape the loaf."], 42, None).unwrap();
    assert_eq!(lines, [["When the dough has doubled in size,", "knock it back and shape the loaf."]]);
}
