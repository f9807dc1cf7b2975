//! The modules of JavaScript and TypeScript, in both of their styles.

use super::{Call, Export, Import, Module, Parameter, Signature, Syntax};
use crate::paths::follow;

/// Only TypeScript checks the number of arguments.
pub(super) fn read(root: Syntax, is_typed: bool) -> Module {
    let mut module = Module::default();
    let is_checked = is_typed && !root.source.contains("@ts-");
    root.walk(false, |syntax, is_guarded| match syntax.kind() {
        "import_statement" => {
            import(&mut module, syntax, root.source.contains("@ts-"));
            None
        }
        "export_statement" => {
            export(&mut module, syntax, is_typed);
            Some(is_guarded)
        }
        "assignment_expression" if assigned_export(&mut module, syntax).is_some() => {
            // What is assigned may hold further uses of `exports`, or calls.
            module.is_open |= syntax.field("right")?.text().contains("exports");
            None
        }
        "variable_declarator" if !is_guarded && require(&mut module, syntax).is_some() => None,
        // Untyped code may ask first whether a name is there.
        "if_statement" | "ternary_expression" | "binary_expression" if !is_typed => Some(true),
        "try_statement" | "ambient_declaration" | "internal_module" => Some(true),
        "call_expression" => {
            let (callee, list) = (syntax.field("function")?, syntax.field("arguments")?);
            let all = list.children();
            let is_countable = is_checked
                && list.kind() == "arguments"
                && all.iter().all(|it| it.kind() != "spread_element");
            let is_optional = root.source[callee.node.end_byte()..].starts_with("?.");
            let call = Call {
                callee: callee.text().into(),
                line: syntax.line(),
                arguments: is_countable.then(|| (all.len(), Vec::new())),
            };
            module.calls.extend((!is_guarded && !is_optional && call.callee.len() < 200).then_some(call));
            Some(is_guarded)
        }
        "identifier" | "shorthand_property_identifier" | "shorthand_property_identifier_pattern" => {
            module.is_open |= matches!(syntax.text(), "exports" | "module");
            let is_declared = root.source[..syntax.node.start_byte()].ends_with("function ");
            if is_declared || !root.source[syntax.node.end_byte()..].starts_with(['(', '<', '.']) {
                module.unsure.insert(syntax.text().into());
            }
            None
        }
        _ => Some(is_guarded),
    });
    module
}

fn specifier(string: Syntax) -> String {
    string.text().trim_matches(['\'', '"']).to_owned()
}

/// Where errors are suppressed, a missing name may be expected.
fn import(module: &mut Module, statement: Syntax, is_lenient: bool) {
    let Some(from) = statement.field("source").map(specifier) else { return };
    statement.walk((), |syntax, ()| {
        let (name, local) = match syntax.kind() {
            "import_specifier" => {
                (Some(syntax.field("name")?.text()), syntax.field("alias").or(syntax.field("name"))?)
            }
            "namespace_import" => (None, *syntax.children().first()?),
            "identifier" => (Some("default"), syntax),
            _ => return Some(()),
        };
        module.imports.push(Import {
            from: from.clone(),
            name: name.map(Into::into),
            local: local.text().into(),
            line: local.line(),
            is_lenient,
        });
        None
    });
}

fn export(module: &mut Module, statement: Syntax, is_typed: bool) {
    if statement.node.children(&mut statement.node.walk()).any(|token| token.kind() == "default") {
        module.exports.insert("default".into(), Export { line: statement.line(), signature: None });
        return;
    }
    let (declared, from) = (statement.field("declaration"), statement.field("source").map(specifier));
    let mut is_understood = false;
    declared.unwrap_or(statement).walk((), |syntax, ()| {
        let name = syntax.field("alias").or(syntax.field("name"));
        match syntax.kind() {
            "export_statement" | "ambient_declaration" | "lexical_declaration" | "variable_declaration" => {
                return Some(());
            }
            "export_clause" => is_understood = true,
            "namespace_export" => {
                module.export(*syntax.children().first()?, None);
                is_understood = true;
            }
            _ if name.is_some_and(|name| name.kind().ends_with("identifier") || name.text() == "default") => {
                module.export(name?, signature(syntax).filter(|_| is_typed));
                if let Some(from) = &from {
                    let name = Some(syntax.field("name")?.text().into());
                    module.imports.push(Import {
                        from: from.clone(),
                        name,
                        local: String::new(),
                        line: syntax.line(),
                        is_lenient: false,
                    });
                }
                is_understood = true;
            }
            _ => module.is_open |= name.is_some(),
        }
        (syntax.kind() == "export_clause").then_some(())
    });
    module.is_open |= !is_understood;
}

/// `exports.a = …` and `module.exports = { a, b }`. `None` for any other assignment.
fn assigned_export(module: &mut Module, assignment: Syntax) -> Option<()> {
    let (left, right) = (assignment.field("left")?, assignment.field("right")?);
    let names = if left.text() == "module.exports" && right.kind() == "object" {
        let keys = right.children().into_iter().map(|it| it.field("key").or(it.field("name")).unwrap_or(it));
        keys.map(|key| key.kind().ends_with("identifier").then_some(key)).collect::<Option<_>>()?
    } else {
        vec![left.field("property").filter(|_| {
            left.field("object").is_some_and(|it| matches!(it.text(), "exports" | "module.exports"))
        })?]
    };
    for name in names {
        module.export(name, None);
    }
    // An `import` of such a module gets the whole object as its default.
    module.exports.insert("default".into(), Export { line: assignment.line(), signature: None });
    Some(())
}

/// `const a = require(…)` and `const { a, b: c } = require(…)`. `None` for any other declaration.
fn require(module: &mut Module, declarator: Syntax) -> Option<()> {
    let call = declarator
        .field("value")
        .filter(|it| it.field("function").is_some_and(|it| it.text() == "require"))?;
    let from = specifier(*call.field("arguments")?.children().first().filter(|it| it.kind() == "string")?);
    let target = declarator.field("name")?;
    let items = if target.kind() == "object_pattern" { target.children() } else { vec![target] };
    for item in items {
        let (name, local) = (item.field("key").unwrap_or(item), item.field("value").unwrap_or(item));
        if local.kind().contains("identifier") {
            let name = (target.kind() == "object_pattern").then(|| name.text().into());
            module.imports.push(Import {
                from: from.clone(),
                name,
                local: local.text().into(),
                line: item.line(),
                is_lenient: true,
            });
        }
    }
    Some(())
}

fn signature(declaration: Syntax) -> Option<Signature> {
    // A declared type, and not the function, says how a variable may be called.
    let function =
        declaration.field("value").filter(|_| declaration.field("type").is_none()).unwrap_or(declaration);
    let mut signature = Signature::default();
    for parameter in function.field("parameters").filter(|_| function.field("body").is_some())?.children() {
        let (name, kind) =
            (parameter.field("pattern")?.text(), parameter.field("type").map_or("", Syntax::text));
        if name.starts_with("...") {
            signature.takes_more = true;
        } else if name != "this" {
            // An argument of type `void` may be left out.
            let is_void = kind.contains("void") && !kind.contains("=>");
            let is_required =
                parameter.kind() == "required_parameter" && parameter.field("value").is_none() && !is_void;
            signature.parameters.push(Parameter {
                name: name.into(),
                is_required,
                by_position: true,
                by_keyword: false,
            });
        }
    }
    Some(signature)
}

pub(super) fn resolve(from: &str, importer: &str, files: &[&str]) -> Vec<String> {
    let Some(written) = follow(importer, from).filter(|_| from.starts_with('.')) else { return Vec::new() };
    // TypeScript names a file by what it compiles to.
    let stem = [".js", ".jsx", ".mjs", ".cjs"]
        .iter()
        .find_map(|ending| written.strip_suffix(ending))
        .unwrap_or(&written);
    let endings =
        ["ts", "tsx", "d.ts", "mts", "cts", "js", "jsx", "mjs", "cjs", "json", "vue", "svelte", "node"];
    let candidates =
        endings.iter().flat_map(|ending| [format!("{stem}.{ending}"), format!("{stem}/index.{ending}")]);
    let candidates = candidates
        .chain([stem.to_owned(), format!("{stem}/package.json")])
        .map(|path| path.trim_start_matches('/').to_owned());
    candidates.filter(|path| files.binary_search(&&**path).is_ok()).collect()
}
