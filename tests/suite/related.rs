//! Units and related code: what the first prompt holds.

use crate::support::samples::*;
use crate::support::{Role, Sandbox};

/// The first prompt, after `old` is replaced by `new` in the first file.
fn prompt(files: &[(&str, &str)], old: &str, new: &str) -> String {
    let mut sandbox = Sandbox::branch(files, &[]);
    sandbox.replace(files[0].0, old, new);
    let model = sandbox.model([]);
    sandbox.review(&["--fail-on", "none"], 0);
    let opening = &model.asks_of(Role::Finder)[0].opening;
    opening[opening.find("<code-").unwrap()..].to_owned()
}

#[track_caller]
fn assert_shows(prompt: &str, shown: &[&str], hidden: &[&str]) {
    assert!(shown.iter().all(|text| prompt.contains(text)), "not all of {shown:?} in\n{prompt}");
    assert!(!hidden.iter().any(|text| prompt.contains(text)), "one of {hidden:?} in\n{prompt}");
}

/// For each language: its file ending, how a file starts, and a function in it.
/// `N` is a name, `F` the file that defines it, and `B` a body.
const LANGUAGES: [(&str, &str, &str, &str); 14] = [
    ("rs", "use crate::F::N;", "", "pub fn N(a: i32) -> i32 {\n    B\n}"),
    ("py", "from F import N", "", "def N(a):\n    return B"),
    ("js", "const { N } = require('./F');", "", "function N(a) {\n  return B;\n}"),
    ("jsx", "import { N } from './F';", "", "export const N = (a) => {\n  return <b>{B}</b>;\n};"),
    ("ts", "import { N } from './F';", "", "export function N(a: number): number {\n  return B;\n}"),
    ("tsx", "import { N } from './F';", "", "export function N(a: number) {\n  return <b>{B}</b>;\n}"),
    ("go", "package library", "", "func N(a int) int {\n\treturn B\n}"),
    ("java", "package library;", "class", "  static int N(int a) {\n    return B;\n  }"),
    ("kt", "package library", "", "fun N(a: Int): Int {\n    return B\n}"),
    ("c", "#include \"F.h\"", "", "int N(int a)\n{\n\treturn B;\n}"),
    ("cpp", "#include \"F.hpp\"", "class", "  static int N(int a) {\n    return B;\n  }"),
    ("cs", "using System;", "class", "  public static int N(int a) {\n    return B;\n  }"),
    ("rb", "require 'F'", "", "def N(a)\n  B\nend"),
    ("php", "<?php", "", "function N($a) {\n    return B;\n}"),
];

#[test]
fn every_language_has_units_callees_and_callers() {
    for (ending, head, wrapper, template) in LANGUAGES {
        let function = |name: &str, body: &str| template.replace('N', name).replace('B', body);
        let file = |name: &str, uses: (&str, &str), functions: &[String]| {
            let (head, functions) = (head.replace('F', uses.0).replace('N', uses.1), functions.join("\n\n"));
            let end = if ending == "cpp" { ";" } else { "" };
            let body =
                if wrapper.is_empty() { functions } else { format!("class {name} {{\n{functions}\n}}{end}") };
            (format!("{name}.{ending}"), format!("{head}\n\n{body}\n"))
        };
        let call = |class: &str, call: &str| match (wrapper, ending) {
            ("", _) => call.to_owned(),
            (_, "cpp") => format!("{class}::{call}"),
            _ => format!("{class}.{call}"),
        };
        let files = [
            file("Loans", ("Rates", "fine"), &[function("owed", "1001"), function("neighbour", "2002")]),
            file("Rates", ("Other", "other"), &[function("fine", "3003"), function("unused", "4004")]),
            file("Desk", ("Loans", "owed"), &[function("receipt", &call("Loans", "owed(5005)"))]),
        ];
        let prompt = prompt(
            &files.each_ref().map(|(path, text)| (&**path, &**text)),
            "1001",
            &call("Rates", "fine(6006)"),
        );
        assert_shows(&prompt, &["1001", "6006", "3003", "5005"], &["2002", "4004"]);
    }
}

#[test]
fn a_shared_name_is_told_apart_by_imports_and_owners() {
    let class =
        |name: &str, mark: u32| format!("class {name}:\n    def renew(self):\n        return {mark}\n");
    let files = [
        (
            "desk.py",
            "from cards import Card\nfrom town.rates import fine\n\n\ndef serve(card: Card):\n    pass\n",
        ),
        ("cards.py", &class("Card", 1001)),
        ("loans.py", &class("Loan", 2002)),
        ("town/rates.py", "def fine():\n    return 3003\n"),
        ("parking.py", "def fine():\n    return 4004\n"),
    ];
    assert_shows(
        &prompt(&files, "pass", "return card.renew() + fine()"),
        &["1001", "3003", "import fine"],
        &["2002", "4004"],
    );
}

#[test]
fn a_constructor_is_found_by_its_class_and_an_accessor_without_a_call() {
    let card = "class Card:\n    def __init__(self, holder):\n        self.days = 7\n\n    @property\n    def is_valid(self):\n        return True\n";
    let desk = "from cards import Card\n\n\ndef issue(name):\n    return Card(name)\n\n\ndef admit(card):\n    return card.is_valid\n";
    let files = [("cards.py", card), ("desk.py", desk)];
    assert_shows(&prompt(&files, "= 7", "= 0"), &["return Card(name)"], &["card.is_valid"]);
    assert_shows(&prompt(&files, "True", "None"), &["return card.is_valid"], &["Card(name)"]);
    assert_shows(
        &prompt(&[files[1], files[0]], "Card(name)", "Card()"),
        &["def __init__(self, holder)"],
        &[],
    );
}

#[test]
fn a_new_signature_brings_more_callers_and_a_lead_and_a_test_comes_along() {
    let callers: Vec<String> = (0..4)
        .map(|at| format!("package a\n\nfunc desk{at}() int {{\n\treturn fine(100{at})\n}}\n"))
        .collect();
    let mut files = vec![("rates.go", "package a\n\nfunc fine(days int) int {\n\treturn days\n}\n")];
    files.extend(["a.go", "b.go", "c.go", "d.go"].into_iter().zip(callers.iter().map(String::as_str)));
    files.push(("rates_test.go", "package a\n\nfunc TestFine() {\n\tfine(2002)\n}\n"));
    assert_shows(
        &prompt(&files, "return days", "return -days"),
        &["1000", "1001", "2002"],
        &["1003", "<leads"],
    );
    assert_shows(
        &prompt(&files, "days int", "days, cents int"),
        &["1003", "2002", "`fine` has a new signature"],
        &[],
    );
    assert_shows(&prompt(&files, "func fine", "func charge"), &["1003", "`fine` is gone from rates.go"], &[]);
}

#[test]
fn a_removed_method_is_missed_though_another_class_has_one_of_its_name() {
    let cards = "class Card\n  def renew\n    1\n  end\n\n  def days\n    2\n  end\nend\n\nclass Loan\n  def renew\n    3\n  end\nend\n";
    let files = [("cards.rb", cards), ("desk.rb", "card = Card.new\ncard.renew\n")];
    assert_shows(
        &prompt(&files, "  def renew\n    1\n  end\n\n", ""),
        &["card.renew", "`renew` is gone"],
        &[],
    );
}

#[test]
fn what_a_check_has_proven_is_not_asked_of_the_model() {
    assert_shows(
        &prompt(&[BASE[0], (PATH, &[LOANS, OWED].concat())], "def fine", "def charge"),
        &["Already reported for library/loans.py"],
        &[],
    );
}

#[test]
fn a_renamed_key_or_string_brings_its_other_uses() {
    let files = [
        ("town.yml", "loan_days: 21\nname: town\n"),
        ("desk.rb", "DAYS = SETTINGS['loan_days']\n"),
        ("a.md", "# Loans\n"),
    ];
    assert_shows(
        &prompt(&files, "loan_days", "days_on_loan"),
        &["SETTINGS['loan_days']", "`loan_days` is gone"],
        &["# Loans"],
    );
    assert_shows(&prompt(&[files[1], files[0]], "loan_days", "days_on_loan"), &["loan_days: 21"], &[]);
    assert_shows(&prompt(&files, "21", "14"), &[], &["SETTINGS"]);
}

#[test]
fn related_code_can_be_left_out() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    sandbox.review(&["--no-context"], 0);
    assert!(!model.seen().contains("def fine"));
    sandbox.write(".proofmark.toml", "skip = ['rates.py']");
    sandbox.review(&[], 0);
    assert!(!model.seen().contains("def fine"));
}

#[test]
fn a_new_signature_brings_the_definitions_that_must_keep_in_step() {
    let pairs = [
        (
            ("a.ts", "export interface Shelf {\n  stow(key: string): void;\n}\n"),
            (
                "b.ts",
                "import { Shelf } from './a';\nclass Oak implements Shelf {\n  stow(kept: string) {}\n}\n",
            ),
        ),
        (
            ("a.py", "class Oak(Shelf):\n    def stow(self, key):\n        pass\n"),
            ("b.py", "class Shelf:\n    def stow(self, kept):\n        pass\n"),
        ),
        (
            ("a.go", "package a\n\ntype Shelf interface {\n\tStow(key int)\n}\n"),
            ("b.go", "package a\n\nfunc (o *Oak) Stow(kept int) {}\n"),
        ),
        (("a.h", "int stow(int key);\n"), ("a.c", "int stow(int kept)\n{\n\treturn 0;\n}\n")),
    ];
    for (changed, other) in pairs {
        assert_shows(&prompt(&[changed, other], "key", "row, key"), &["kept"], &[]);
    }
}

#[test]
fn fields_aliases_macros_and_overloads_are_followed() {
    let card = "class Card:\n    def __init__(self):\n        self.holder = 7007\n";
    let desk = "from cards import Card as Pass\n\n\ndef lend(card: Pass):\n    return 0\n";
    assert_shows(&prompt(&[("desk.py", desk), ("cards.py", card)], "0", "card.holder"), &["7007"], &[]);
    assert_shows(
        &prompt(&[("cards.py", card), ("desk.py", &desk.replace('0', "Pass(8008)"))], "self)", "self, a)"),
        &["8008"],
        &[],
    );
    let cents = [
        ("src/a.rs", "macro_rules! cents {\n    ($e:expr) => { $e * 100 };\n}\n"),
        ("src/b.rs", "fn b() -> u32 {\n    cents!(9009)\n}\n"),
    ];
    assert_shows(&prompt(&cents, "100", "10"), &["9009"], &[]);
    let fine = |parameters: &str, mark: u32| {
        format!("  static int fine({parameters}) {{\n    return {mark};\n  }}\n")
    };
    let rates = format!(
        "class Rates {{\n{}{}{}}}\n",
        fine("", 1001),
        fine("int a", 2002),
        fine("int a, int b", 3003)
    );
    let files = [("Desk.java", "class Desk {\n  int a() {\n    return 0;\n  }\n}\n"), ("Rates.java", &rates)];
    assert_shows(&prompt(&files, "0", "Rates.fine(1, 2)"), &["3003"], &["1001", "2002"]);
}

#[test]
fn a_new_field_brings_those_who_make_its_type() {
    let files = [
        ("cards.py", "@dataclass\nclass Card:\n    days: int\n"),
        ("desk.py", "from cards import Card\n\ncard = Card(7007)\n"),
    ];
    assert_shows(&prompt(&files, "int\n", "int\n    holder: str\n"), &["7007"], &[]);
}

#[test]
fn no_lead_comes_of_a_tests_strings_an_import_or_a_body_on_one_line() {
    let user = ("b.go", "package a\n\nimport \"strconv\"\n\nvar b = One(\"HTTP_PORT\")\n");
    let cases = [
        (("a_test.go", "package a\n\nvar a = \"HTTP_PORT\"\n"), "\"HTTP_PORT\"", "port"),
        (("a.go", "package a\n\nimport (\n\t\"strconv\"\n)\n"), "strconv", "fmt"),
        (("a.go", "package a\n\nfunc One(a string) int { return 1 }\n"), "return 1", "return 2"),
    ];
    for (file, old, new) in cases {
        assert_shows(&prompt(&[file, user], old, new), &[], &["<leads"]);
    }
}
