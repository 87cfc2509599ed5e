//! A backstop for the built-in detector, which takes some long pitches for a creator's own goods for paid reads.

use skipline_captions::Word;

const OWNERS: [&str; 2] = ["my", "our"];
const ADJECTIVES: [&str; 7] = ["brand", "first", "latest", "new", "online", "own", "very"];
/// Not "store", "app" or "podcast": paid reads say "our store" too.
const GOODS: [&str; 8] = ["album", "book", "cookbook", "course", "kickstarter", "memoir", "merch", "patreon"];
/// Signs of a payer, and idioms in which the goods are none.
const DOUBTS: [&str; 11] = [
    "sponsor",
    "partner",
    "brought to you",
    "made possible",
    "supported by",
    " code",
    "free trial",
    "% off",
    "in my book",
    "book club",
    "course of",
];

/// Whether the speaker calls the goods their own, and speaks of no payer.
pub fn names_own_goods(words: &[Word]) -> bool {
    let text = Vec::from_iter(words.iter().map(|word| word.text.as_str())).join(" ").to_lowercase();
    let parts = text.split(|letter: char| !letter.is_alphanumeric());
    let parts = Vec::from_iter(parts.filter(|part| !part.is_empty() && !ADJECTIVES.contains(part)));
    parts.windows(2).any(|pair| OWNERS.contains(&pair[0]) && GOODS.contains(&pair[1]))
        && !DOUBTS.iter().any(|phrase| text.contains(phrase))
}
