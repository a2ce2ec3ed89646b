//! Renders the contracts as TypeScript and as JSON Schema, which are checked in under `generated/`.

use std::any::TypeId;
use std::collections::{BTreeMap, HashSet};

use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};
use ts_rs::{Config, TS, TypeVisitor};

use crate::commands::{self, Command, Kind};
use crate::{ApiError, Authority, Greeting, Hello, PROTOCOL, Request, Response};

pub(crate) trait Visitor {
    fn command<C>(&mut self)
    where
        C: Command + TS + JsonSchema + 'static,
        C::Reply: TS + JsonSchema + 'static;
}

struct TypeScript {
    config: Config,
    seen: HashSet<TypeId>,
    declarations: BTreeMap<String, String>,
    commands: String,
    streams: String,
}

impl TypeVisitor for TypeScript {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        if !self.seen.insert(TypeId::of::<T>()) {
            return;
        }
        if T::output_path().is_some() {
            let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            self.declarations.insert(T::ident(&self.config), text);
        }
        T::visit_dependencies(self);
        T::visit_generics(self);
    }
}

impl Visitor for TypeScript {
    fn command<C>(&mut self)
    where
        C: Command + TS + 'static,
        C::Reply: TS + 'static,
    {
        self.visit::<C>();
        self.visit::<C::Reply>();
        let (params, reply) = (C::name(&self.config), C::Reply::name(&self.config));
        let (table, field) = match C::KIND {
            Kind::Stream => (&mut self.streams, "item"),
            _ => (&mut self.commands, "reply"),
        };
        table.push_str(&format!("  \"{}\": {{ params: {params}; {field}: {reply} }};\n", C::NAME));
    }
}

pub fn typescript() -> String {
    let mut out = TypeScript {
        // JSON delivers a number, never a bigint.
        config: Config::new().with_large_int("number"),
        seen: HashSet::new(),
        declarations: BTreeMap::new(),
        commands: String::new(),
        streams: String::new(),
    };
    out.visit::<ApiError>();
    out.visit::<Authority>();
    commands::visit(&mut out);
    format!(
        "// Generated from the Rust contracts by `scripts/contracts`. Do not edit.\n\n{}\n\
         export interface Commands {{\n{}}}\n\nexport interface Streams {{\n{}}}\n",
        out.declarations.into_values().collect::<Vec<_>>().join("\n"),
        out.commands,
        out.streams,
    )
}

struct Schema {
    generator: SchemaGenerator,
    commands: Map<String, Value>,
}

impl Visitor for Schema {
    fn command<C>(&mut self)
    where
        C: Command + JsonSchema,
        C::Reply: JsonSchema,
    {
        let entry = json!({
            "authority": C::AUTHORITY,
            "kind": format!("{:?}", C::KIND).to_lowercase(),
            "params": self.generator.subschema_for::<C>(),
            "reply": self.generator.subschema_for::<C::Reply>(),
        });
        self.commands.insert(C::NAME.into(), entry);
    }
}

pub fn json_schema() -> String {
    let mut out = Schema { generator: SchemaGenerator::default(), commands: Map::new() };
    commands::visit(&mut out);
    let frames = [
        out.generator.subschema_for::<Hello>(),
        out.generator.subschema_for::<Greeting>(),
        out.generator.subschema_for::<Request>(),
        out.generator.subschema_for::<Response>(),
    ];
    let mut schema = json!({
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": format!("Reeve protocol {PROTOCOL}"),
        "anyOf": frames,
        "x-commands": out.commands,
        "$defs": out.generator.take_definitions(true),
    });
    // Another crate in the build can make serde_json keep insertion order.
    schema.sort_all_objects();
    format!("{schema:#}\n")
}
