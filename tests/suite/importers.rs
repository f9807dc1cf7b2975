//! The check that proves, through the imports, that a change has left code behind.

use crate::support::{Sandbox, places};

/// The alarms, after the first file is given new text, or deleted if that is empty.
fn alarms(files: &[(&str, &str)], new: &str) -> Vec<String> {
    let sandbox = Sandbox::branch(files, &[]);
    if new.is_empty() {
        drop(sandbox.git(&["rm", "--quiet", files[0].0]));
    } else {
        sandbox.write(files[0].0, new);
    }
    places(&sandbox.review(&["--no-model", "--fail-on", "none"], 0))
}

#[track_caller]
fn check(old: (&str, &str), user: &str, cases: &[(&str, &str, Option<usize>)]) {
    for (new, importer, line) in cases {
        let files = [old, (user, importer), ("town/__init__.py", "")];
        let expected: Vec<String> = line.iter().map(|line| format!("{user}:{line}")).collect();
        assert_eq!(alarms(&files, new), expected, "\n{new}\n{importer}");
    }
}

#[test]
fn python_names() {
    let renamed = "def charge(days): pass\n";
    check(
        ("town/rates.py", "def fine(days): pass\n"),
        "town/desk.py",
        &[
            (renamed, "from town.rates import fine\n", Some(1)),
            (renamed, "from .rates import (\n    fine as f,\n)\n", Some(2)),
            (renamed, "from . import rates\nrates.fine(1)\n", Some(2)),
            (renamed, "import town.rates\ndef a():\n    return town.rates.fine(1)\n", Some(3)),
            ("", "from town.rates import fine\n", Some(1)),
            (renamed, "try:\n    from .rates import fine\nexcept ImportError:\n    pass\n", None),
            (renamed, "from . import rates\nif hasattr(rates, 'fine'):\n    rates.fine(1)\n", None),
            (renamed, "from other.rates import fine\n", None),
            (renamed, "from rates import fine\n", None),
            ("def charge(days): pass\nfine = charge\n", "from .rates import fine\n", None),
            ("from .fees import *\n", "from .rates import fine\n", None),
            ("def __getattr__(name): pass\n", "from .rates import fine\n", None),
            ("def load():\n    global fine\n", "from .rates import fine\n", None),
            ("def charge(days:\n", "from .rates import fine\n", None),
        ],
    );
}

#[test]
fn python_signatures() {
    let user = "from .rates import fine\nfine(1, cap=2)\n";
    check(
        ("town/rates.py", "def fine(\n    days,\n    cap=0,\n): pass\n"),
        "town/desk.py",
        &[
            ("def fine(\n    days,\n    cents,\n    cap=0,\n): pass\n", user, Some(2)),
            ("def fine(days, limit=0): pass\n", user, Some(2)),
            ("def fine(*, days, cap=0): pass\n", user, Some(2)),
            ("def fine(cap, days=0): pass\n", user, Some(2)),
            ("def fine(days, cap, /): pass\n", user, Some(2)),
            ("def fine(days, cap=0, cents=20): pass\n", user, None),
            ("def fine(days, **options): pass\n", user, None),
            ("@inject\ndef fine(db, days, cents): pass\n", user, None),
            ("def fine(a, b, c): pass\n", "from .rates import fine\nfine(*all)\n", None),
            ("def fine(a, b, c): pass\n", "from .rates import fine\ndef a(fine):\n    fine(1)\n", None),
            (
                "def fine(a, b, c): pass\n",
                "from .rates import fine\nwith raises(TypeError):\n    fine(1)\n",
                None,
            ),
            ("def fine(a, b, c): pass\n", "from .rates import fine\nfine()\n", None),
        ],
    );
    let class = |parameters: &str| format!("class Card:\n    def __init__({parameters}):\n        pass\n");
    check(
        ("town/cards.py", &class("self")),
        "town/desk.py",
        &[(&class("self, holder"), "from .cards import Card\nCard()\n", Some(2))],
    );
}

#[test]
fn typescript() {
    let (renamed, longer) = (
        "export function charge(days: number) {}\n",
        "export function fine(days: number, cents: number) {}\n",
    );
    let user = "import { fine } from './rates'\nfine(1)\n";
    check(
        ("src/rates.ts", "export function fine(days: number) {}\n"),
        "src/desk.ts",
        &[
            (renamed, user, Some(1)),
            (renamed, "export { fine } from './rates.js'\n", Some(1)),
            (renamed, "import * as rates from '../src/rates'\nrates.fine(1)\n", Some(2)),
            ("function fine(days: number) {}\nexport {}\n", user, Some(1)),
            ("", user, Some(1)),
            (longer, user, Some(2)),
            ("export const fine = () => {}\n", user, Some(2)),
            ("export function fine(days: number, cents = 20, cap?: number) {}\n", user, None),
            ("export * from './fees'\n", user, None),
            ("export const { fine } = make()\n", user, None),
            ("function charge() {}\nexport { charge as fine }\n", user, None),
            (&format!("export function fine(days: number): void\n{longer}"), user, None),
            (longer, "import { fine } from './rates'\n// @ts-expect-error\nfine(1)\n", None),
            (renamed, "import { fine } from 'rates'\n", None),
        ],
    );
}

#[test]
fn javascript() {
    let user = "const { fine } = require('./rates')\nfine(1)\n";
    check(
        ("rates.js", "function fine(days) {}\nmodule.exports = { fine }\n"),
        "desk.js",
        &[
            ("module.exports = { charge() {} }\n", user, Some(2)),
            ("exports.charge = () => {}\n", "const rates = require('./rates')\nrates.fine(1)\n", Some(2)),
            ("exports.fine = (days, cents) => {}\n", user, None),
            ("module.exports = { ...fees }\n", user, None),
            ("module.exports = make()\n", user, None),
            (
                "module.exports = {}\n",
                "const rates = require('./rates')\nif (rates.fine) rates.fine(1)\n",
                None,
            ),
        ],
    );
    check(
        ("rates.js", "export default 1\n"),
        "desk.js",
        &[("export const rate = 1\n", "import rate from './rates.js'\n", Some(1))],
    );
}

#[test]
fn a_moved_module_breaks_its_importers_unless_the_name_still_leads_to_it() {
    for (to, expected) in [("town/fees.py", &["town/desk.py:1"][..]), ("town/rates/__init__.py", &[])] {
        let sandbox = Sandbox::branch(
            &[("town/rates.py", "def fine(): pass\n"), ("town/desk.py", "from .rates import fine\n")],
            &[],
        );
        sandbox.write(to, sandbox.read("town/rates.py"));
        sandbox.git(&["rm", "--quiet", "town/rates.py"]);
        assert_eq!(places(&sandbox.review(&["--no-model", "--fail-on", "none"], 0)), expected);
    }
}

#[test]
fn what_only_looks_broken_is_no_alarm() {
    let logging = [
        ("app/logging.py", "def getLogger(): pass\n"),
        ("app/main.py", "import logging\nlogging.getLogger()\n"),
    ];
    assert!(alarms(&logging, "def setup(): pass\n").is_empty());
    let decorated = [("a.ts", "export default class A {}\n"), ("b.ts", "import A from './a'\n")];
    assert!(alarms(&decorated, "@Module({ exports: [] })\nexport default class A {}\n").is_empty());
    let sandbox = Sandbox::branch(&[("a.js", "export default 1\n"), ("b.js", "import a from './a'\n")], &[]);
    sandbox.git(&["mv", "a.js", "a.ios.js"]);
    sandbox.review(&["--no-model"], 0);
}

#[test]
fn a_renamed_module_is_missed_by_those_who_use_its_names() {
    let sandbox = Sandbox::branch(
        &[
            ("rates.py", "def fine(): pass\n"),
            ("a.py", "from rates import fine\n"),
            ("b.py", "import rates\n"),
        ],
        &[],
    );
    sandbox.git(&["mv", "rates.py", "fees.py"]);
    assert_eq!(places(&sandbox.review(&["--no-model"], 1)), ["a.py:1"]);
}
