//! Small repositories: a lending library, and one with as many files as a test wants.

use serde_json::json;

use super::{Ask, Bug, Reply, Role, Sandbox, close};

pub const RATES: &str = r#"DAILY_CENTS = 20


def fine(days):
    """The fine in cents for a book that is so many days late."""
    return max(days, 0) * DAILY_CENTS
"#;

pub const LOANS: &str = "\
from library.rates import fine


def due_day(loan):
    return loan.first_day + 21
";

pub const OWED: &str = "

def owed(loan, today):
    late = today - due_day(loan)
    return fine(late * 24)
";

pub const DESK: &str = "\
from library.loans import due_day


def receipt(loan):
    return f'Back by day {due_day(loan)}'
";

pub const BASE: [(&str, &str); 3] =
    [("library/rates.py", RATES), ("library/loans.py", LOANS), ("library/desk.py", DESK)];

/// The file, line and text of the bug that [`library`] adds.
pub const PATH: &str = "library/loans.py";
pub const PLACE: &str = "library/loans.py:10";
pub const WRONG: &str = "    return fine(late * 24)";
pub const RIGHT: &str = "    return fine(late)";
pub const TITLE: &str = "The fine is charged by the hour";

/// A branch that adds one function, with one bug.
pub fn library() -> Sandbox {
    Sandbox::branch(&BASE, &[(PATH, &[LOANS, OWED].concat())])
}

pub fn hourly_fine() -> Bug {
    Bug::new(PATH, 10, WRONG, TITLE).with("replacement", RIGHT)
}

/// A second bug, on the line above.
pub fn lost_loan() -> Bug {
    let line = "    late = today - due_day(loan)";
    Bug::new(PATH, 9, line, "A missing loan crashes")
        .with("replacement", format!("    if loan is None:\n        return 0\n{line}"))
}

/// A line that stands only in one function of [`shelves`].
pub fn shelf_line(file: usize, function: usize) -> String {
    format!("    return height + 9{file:04}{function:03}")
}

pub fn shelf_path(file: usize) -> String {
    format!("shelves/row_{file}.py")
}

/// Functions of five lines that use nothing else.
pub fn shelf(file: usize, functions: usize) -> String {
    let function = |at| {
        format!(
            "def shelf_{file}_{at}(books):\n    height = len(books) * {at}\n{}\n\n\n",
            shelf_line(file, at)
        )
    };
    (0..functions).map(function).collect()
}

/// A branch that adds so many files.
pub fn shelves(files: usize, functions: usize) -> Sandbox {
    let added: Vec<(String, String)> =
        (0..files).map(|file| (shelf_path(file), shelf(file, functions))).collect();
    Sandbox::branch(&BASE, &added.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>())
}

pub fn shelf_bug(file: usize, function: usize) -> Bug {
    Bug::new(
        &shelf_path(file),
        function * 5 + 3,
        &shelf_line(file, function),
        &format!("Shelf {file}.{function} is too high"),
    )
}

/// A script in which the finder reads a file, reports [`hourly_fine`] and closes, in three turns.
pub fn explorer(ask: &Ask) -> Option<Reply> {
    let turns = [("read_file", json!({"path": "library/rates.py"})), hourly_fine().call(), close()];
    let call = turns.into_iter().nth(ask.turn).filter(|_| ask.role == Role::Finder)?;
    Some(Reply { text: "One moment.".into(), ..Reply::calls([call]) })
}
