//! Settings, and the references to them, which the Rust types decide. `UPDATE=1 cargo test` rewrites those.

use std::fs;

use proofmark::config::{FROM_ENVIRONMENT, REPOSITORY_KEYS, Settings};
use serde_json::{Value, json};

use crate::support::samples::*;

const PROJECT: &str = env!("CARGO_MANIFEST_DIR");

fn schema() -> Value {
    schemars::generate::SchemaSettings::draft07()
        .with(|it| it.inline_subschemas = true)
        .into_generator()
        .into_root_schema_for::<Settings>()
        .into()
}

fn read(path: &str) -> String {
    fs::read_to_string(format!("{PROJECT}/{path}")).unwrap_or_default().replace('\r', "")
}

#[track_caller]
fn assert_current(path: &str, expected: &str) {
    if std::env::var_os("UPDATE").is_some() {
        fs::write(format!("{PROJECT}/{path}"), expected).unwrap();
    }
    assert!(read(path) == expected, "{path} is out of date; run UPDATE=1 cargo test");
}

#[test]
fn the_schema_and_the_reference_are_those_of_the_types() {
    let schema = schema();
    assert_current("docs/settings.schema.json", &format!("{schema:#}\n"));
    let defaults: Value = serde_json::to_string(&Settings::default()).unwrap().parse().unwrap();
    let row = |(key, property): (&String, &Value)| {
        let choices: Vec<String> = property["enum"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|it| Some(format!("`{}`", it.as_str()?)))
            .collect();
        let choices =
            if choices.is_empty() { String::new() } else { format!(" One of {}.", choices.join(", ")) };
        let default = Some(&defaults[key])
            .filter(|it| !it.is_null() && !it.is_object())
            .map(|it| format!("`{it}`"))
            .unwrap_or_default();
        let also = if REPOSITORY_KEYS.contains(&&**key) {
            "repository"
        } else if FROM_ENVIRONMENT.contains(&&**key) {
            "environment"
        } else {
            ""
        };
        format!(
            "| `{key}` | {default} | {also} | {}{choices} |\n",
            property["description"].as_str().unwrap().replace('\n', " ")
        )
    };
    let (page, head) =
        (read("docs/settings.md"), "| Key | Default | Also in | Meaning |\n|---|---|---|---|\n");
    let (before, rest) = page.split_once(head).unwrap();
    let rows: String = schema["properties"].as_object().unwrap().iter().map(row).collect();
    assert_current(
        "docs/settings.md",
        &format!("{before}{head}{rows}{}", &rest[rest.find("\n#").unwrap()..]),
    );
}

#[test]
fn the_settings_of_vs_code_are_ours_and_no_workspace_can_set_them() {
    let (schema, manifest): (Value, Value) = (schema(), read("editors/vscode/package.json").parse().unwrap());
    for (name, theirs) in manifest["contributes"]["configuration"]["properties"].as_object().unwrap() {
        assert!(theirs["scope"] == "application" || theirs["scope"] == "machine", "{name}");
        let snake = |c: char| if c.is_uppercase() { format!("_{}", c.to_lowercase()) } else { c.into() };
        let key: String = name.trim_start_matches("proofmark.").chars().map(snake).collect();
        let plain =
            |value: &Value| if [json!(""), json!([])].contains(value) { Value::Null } else { value.clone() };
        let choices = |it: &Value| {
            it["enum"]
                .as_array()
                .map(|all| all.iter().map(plain).filter(Value::is_string).collect::<Vec<_>>())
        };
        if key != "server_path" {
            let ours = schema["properties"].get(&key).unwrap();
            assert_eq!(choices(theirs), choices(ours), "{name}");
            // A checkbox can't be unset.
            assert!(plain(&theirs["default"]) == plain(&ours["default"]) || key == "tools", "{name}");
        }
    }
}

#[test]
fn a_mistyped_setting_names_its_file_line_and_the_nearest_key() {
    let sandbox = library();
    sandbox.write(".proofmark.toml", "\u{feff}skip = []\r\n\r\n[tests]\r\ncomand = []\r\n");
    assert!(
        sandbox
            .run(&["review"], 2)
            .err
            .contains(".proofmark.toml:4: there is no setting `comand`; the nearest is `command`")
    );
    sandbox.configure("verify_votes = 'three'");
    assert!(sandbox.run(&["review"], 2).err.contains("config.toml:1: invalid type"));
}

#[test]
fn flags_win_over_the_environment_and_that_over_the_file() {
    let mut sandbox = library();
    let model = sandbox.model([]);
    sandbox.configure("effort = 'low'");
    sandbox.review(&[], 0);
    sandbox.set("PROOFMARK_EFFORT", "medium");
    sandbox.review(&[], 0);
    sandbox.review(&["--effort", "high"], 0);
    assert_eq!(
        model.asks().iter().map(|ask| &ask.body["output_config"]["effort"]).collect::<Vec<_>>(),
        ["low", "medium", "high"]
    );
}

#[test]
fn the_severity_floor_hides_nothing_that_should_fail_a_review() {
    let mut sandbox = library();
    let _model = sandbox.model([hourly_fine().with("severity", "warning")]);
    sandbox.configure("min_severity = 'blocker'");
    sandbox.review(&[], 0);
    sandbox.review(&["--fail-on", "warning"], 1);
}

#[test]
fn a_value_of_the_wrong_type_is_explained_without_rusts_words() {
    let sandbox = library();
    for (setting, words) in
        [("concurrency = 0", "a whole number above 0"), ("skip = 'a'", "a list in square brackets")]
    {
        sandbox.configure(setting);
        assert!(sandbox.run(&["review"], 2).err.contains(words), "{setting}");
    }
}
