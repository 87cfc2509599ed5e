//! The protocol's types, for the extension.

use std::any::TypeId;
use std::collections::HashSet;

use ts_rs::{Config, TS, TypeVisitor};

use super::reply::{Failure, Outcomes, PartialReply};
use super::request::{PROTOCOL, Request};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../extension/protocol.d.ts");
const UPDATE: &str = "SKIPLINE_UPDATE_TYPES=1 cargo test --lib typescript";

const ENVELOPES: &str = r#"/** A request as it is sent. */
export type RequestMessage = { id: RequestId, protocol?: Protocol } & Request;

export type Done<T extends keyof Outcomes = keyof Outcomes> = { type: "done" } & Outcomes[T];

export type ErrorReply = { type: "error" } & Failure;

/** A reply as it arrives. The id is null if the request's could not be read. */
export type Reply = { id: RequestId | null } & (PartialReply | Done | ErrorReply);
"#;

/// Declares each type that it meets, and all that it names, once.
#[derive(Default)]
struct Declarations {
    seen: HashSet<TypeId>,
    text: String,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if T::output_path().is_some() && self.seen.insert(TypeId::of::<T>()) {
            let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&Config::new()));
            self.text.push_str(&declaration);
            T::visit_dependencies(self);
        }
    }
}

fn generate() -> String {
    let mut all = Declarations::default();
    all.visit::<Request>();
    all.visit::<PartialReply>();
    all.visit::<Outcomes>();
    all.visit::<Failure>();
    // ts-rs visits a type's dependencies in an order that changes from build to build.
    let mut declarations: Vec<&str> = all.text.trim().split("\n\n").collect();
    declarations.sort_by_key(|declaration| declaration.split_once("export type ").map(|(_, name)| name));
    let text = format!(
        "// Generated from host/src/messaging by `{UPDATE}`.\n\n\
         export type Protocol = {PROTOCOL};\n\n{ENVELOPES}\n{}",
        declarations.join("\n\n")
    );
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn the_extensions_types_are_current() {
    if std::env::var_os("SKIPLINE_UPDATE_TYPES").is_some() {
        std::fs::write(FILE, generate()).unwrap();
    }
    let stored = std::fs::read_to_string(FILE).unwrap();
    assert!(stored.lines().eq(generate().lines()), "extension/protocol.d.ts is out of date: run `{UPDATE}`");
}
