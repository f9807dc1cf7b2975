//! Python's modules.

use super::{Call, Import, Module, Parameter, Signature, Syntax};
use crate::paths::folder;

/// Ways to make names that no statement shows.
const DYNAMIC: [&str; 7] =
    ["global_enum", "globals()", "locals()", "vars()", "sys.modules", "exec(", "__path__"];

/// Standard modules whose names projects also use. Which one an import gets depends on how the program is started.
const STANDARD: &str = "abc array ast calendar cmd code codecs collections copy csv datetime decimal email enum html http \
    inspect io json locale logging math numbers operator os platform profile queue random re resource secrets select signal \
    site socket ssl stat statistics string struct sys time token trace types typing uuid warnings xml";

#[derive(Clone, Copy)]
struct Place {
    is_top: bool,
    /// Under a `try`, `with` or `if`, which may be there because the code can fail.
    is_guarded: bool,
    is_conditional: bool,
}

pub(super) fn read(root: Syntax) -> Module {
    let mut module =
        Module { is_open: DYNAMIC.iter().any(|sign| root.source.contains(sign)), ..Module::default() };
    root.walk(Place { is_top: true, is_guarded: false, is_conditional: false }, |syntax, place| match syntax
        .kind()
    {
        "import_statement" | "import_from_statement" => {
            import(&mut module, syntax, place);
            None
        }
        "decorated_definition" if place.is_top => {
            // Bound twice, it has no signature: a decorator may give it any.
            module.export(syntax.field("definition")?.field("name")?, None);
            Some(place)
        }
        "function_definition" | "class_definition" => {
            if place.is_top {
                module.export(syntax.field("name")?, signature(syntax));
            }
            Some(Place { is_top: false, ..place })
        }
        "global_statement" => Some(Place { is_top: true, ..place }),
        "try_statement" | "with_statement" | "lambda" => Some(Place { is_guarded: true, ..place }),
        "if_statement" | "conditional_expression" | "boolean_operator" => {
            let condition = syntax.field("condition").map_or(syntax.text(), Syntax::text);
            let probes =
                ["hasattr", "getattr", "version", "VERSION"].iter().any(|sign| condition.contains(sign));
            Some(Place {
                is_guarded: place.is_guarded || probes,
                is_conditional: place.is_conditional || !condition.ends_with("TYPE_CHECKING"),
                ..place
            })
        }
        "call" => {
            let callee = syntax.field("function")?.text();
            let call = Call {
                callee: callee.into(),
                line: syntax.line(),
                arguments: arguments(syntax.field("arguments")?),
            };
            module.calls.extend((!place.is_guarded && callee.len() < 200).then_some(call));
            Some(place)
        }
        "identifier" => {
            let (before, after) =
                (&root.source[..syntax.node.start_byte()], &root.source[syntax.node.end_byte()..]);
            let is_defined = before.ends_with("def ") || before.ends_with("class ");
            if !before.ends_with('.') && (is_defined || !after.starts_with(['(', '.'])) {
                module.unsure.insert(syntax.text().into());
                // Any other mention at the top may be a binding.
                if place.is_top {
                    module.export(syntax, None);
                }
            }
            None
        }
        _ => Some(place),
    });
    module.is_open |= module.exports.contains_key("__getattr__");
    module
}

fn import(module: &mut Module, statement: Syntax, place: Place) {
    let from = statement.field("module_name");
    for item in statement.children().into_iter().filter(|item| from.is_none_or(|from| from.node != item.node))
    {
        let (name, local) = (item.field("name").unwrap_or(item), item.field("alias").unwrap_or(item));
        module.is_open |= item.kind() == "wildcard_import";
        if place.is_top {
            module.export(local.children().first().copied().unwrap_or(local), None);
        }
        if place.is_guarded || place.is_conditional {
            module.unsure.insert(local.text().into());
        } else if item.kind() != "wildcard_import" {
            let (from, imported) =
                from.map_or((name.text(), None), |from| (from.text(), Some(name.text().to_owned())));
            module.imports.push(Import {
                from: from.into(),
                name: imported,
                local: local.text().into(),
                line: name.line(),
                is_lenient: false,
            });
        }
    }
}

fn signature(definition: Syntax) -> Option<Signature> {
    if definition.kind() == "class_definition" {
        // A base class or a metaclass may make instances in its own way.
        let body = definition
            .field("body")
            .filter(|body| definition.field("superclasses").is_none() && !body.text().contains("__new__"))?;
        let is_constructor = |it: &Syntax| it.field("name").is_some_and(|name| name.text() == "__init__");
        let mut signature = signature(body.children().into_iter().rfind(is_constructor)?)?;
        signature.parameters.drain(..signature.parameters.len().min(1));
        return Some(signature);
    }
    let (mut signature, mut by_position) = (Signature::default(), true);
    for parameter in definition.field("parameters")?.children() {
        let text = parameter.text();
        if text == "/" {
            signature.parameters.iter_mut().for_each(|earlier| earlier.by_keyword = false);
        } else if text.starts_with("**") {
            signature.takes_any_keyword = true;
        } else if text.starts_with('*') {
            (signature.takes_more, by_position) = (text != "*", false);
        } else {
            let name = text.split([':', '=']).next()?.trim().to_owned();
            signature.parameters.push(Parameter {
                name,
                is_required: parameter.field("value").is_none(),
                by_position,
                by_keyword: true,
            });
        }
    }
    Some(signature)
}

fn arguments(list: Syntax) -> Option<(usize, Vec<String>)> {
    let all = if list.kind() == "argument_list" { list.children() } else { vec![list] };
    let keywords: Vec<String> = all
        .iter()
        .filter(|it| it.kind() == "keyword_argument")
        .filter_map(|it| Some(it.field("name")?.text().into()))
        .collect();
    all.iter().all(|it| !it.kind().ends_with("_splat")).then(|| (all.len() - keywords.len(), keywords))
}

pub(super) fn resolve(from: &str, importer: &str, files: &[&str]) -> Vec<String> {
    if STANDARD.split(' ').any(|name| from.split('.').next() == Some(name)) {
        return Vec::new();
    }
    let dotted = from.trim_start_matches('.');
    let relative = dotted.replace('.', "/");
    let exists = |path: &str| files.binary_search(&path).is_ok();
    let under = |root: &str| {
        let stem = [root, &relative].join("/").trim_matches('/').to_owned();
        [".py", ".pyx", "/__init__.py"]
            .map(|ending| format!("{stem}{ending}").trim_start_matches('/').to_owned())
    };
    let above = || std::iter::successors(Some(folder(importer)), |it| (!it.is_empty()).then(|| folder(it)));
    let roots: Vec<String> = match from.len() - dotted.len() {
        // A package is never searched itself, only the folders that hold packages.
        0 => above()
            .filter(|it| !exists(format!("{it}/__init__.py").trim_start_matches('/')))
            .flat_map(|it| [it.into(), format!("{it}/src")])
            .collect(),
        dots => above().nth(dots - 1).map(str::to_owned).into_iter().collect(),
    };
    let mut found: Vec<String> =
        roots.iter().flat_map(|root| under(root)).filter(|path| exists(path)).collect();
    found.sort();
    found.dedup();
    found
}
