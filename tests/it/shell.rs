//! `toolyard tools` and `toolyard call`.

use serde_json::json;

use crate::support::{MockApi, Samples, files_in};

#[test]
fn tools_come_as_a_table_as_json_or_with_their_arguments() {
    let samples = Samples::new();
    assert_eq!(
        samples.run("tools api openapi.yaml --tools listPets,getPet").lines().next(),
        Some("listPets  reads  List pets")
    );
    assert_eq!(samples.json("tools api openapi.yaml --read-only --json").as_array().unwrap().len(), 2);
    assert!(samples.run("tools design --tools get_node --markdown").contains("| `id` | string, required |"));
    assert!(
        samples.run("tools godot my-game").contains("scene_create")
            && !samples.run("tools godot my-game --profile core").contains("scene_create")
    );
}

#[test]
fn words_become_the_declared_types_and_text_stays_text() {
    let samples = Samples::new();
    samples.write("name.txt", "\u{feff}two\nlines");
    samples.write("given.json", r#"{"name": "old", "owner": "kept"}"#);
    for (words, line, body) in [
        ("listPets limit=5", "GET /pets?limit=5", ""),
        ("pets/add name=007 owner:=null", "POST /pets", r#"{"name":"007","owner":null}"#),
        ("pets/add name=@a=b", "POST /pets", r#"{"name":"@a=b"}"#),
        ("pets/add name@=name.txt", "POST /pets", r#"{"name":"two\nlines"}"#),
        ("pets/add --arguments @given.json name=new", "POST /pets", r#"{"name":"new","owner":"kept"}"#),
    ] {
        assert_eq!(
            samples.attempt(&format!("call api openapi.yaml {words}")),
            (0, "{}\n".into(), String::new())
        );
        let seen = samples.api.last();
        assert_eq!((&*seen.line, &*seen.body), (line, body.as_bytes()));
    }
    samples.command("call api openapi.yaml listPets").env("XYD_API_TOKEN", "t").output().unwrap();
    assert_eq!(samples.api.last().header("authorization"), "Bearer t");
}

#[test]
fn the_exit_status_tells_whose_fault_it_is() {
    let samples = Samples::with(MockApi::with(|_, wire| wire.answer(500, "text/plain", "broken")));
    samples.fails("call api openapi.yaml listPets", 1, "HTTP 500");
    samples.fails("call api openapi.yaml listPet", 2, "did you mean listPets?");
    samples.fails("call api openapi.yaml listPets limit=many", 2, "`limit`");
    samples.fails("call api openapi.yaml getPet name=a name=b", 2, "more than once");
    samples.fails("call api openapi.yaml pets/add name=a --read-only", 2, "switched off");
    samples.fails("call api openapi.yaml listPets --token-env UNSET", 2, "$UNSET is not set");
    samples.fails("call api openapi.yaml pets/add name@=- owner@=-", 2, "only once");
    samples.fails("call godot . project.validate", 69, "no project.godot");
    samples.fails("call godot my-game file.get path=none.gd", 1, "not_found");

    assert_eq!(samples.json("call godot my-game project.validate")["data"]["valid"], true);
    assert!(!samples.path("my-game/.godot-mcp").exists());
    samples.write("my-game/bad.gd", "var a = \"\n");
    samples.fails("call godot my-game gdscript.diagnostics.get", 3, "did not pass");
    samples.fails("call godot my-game script.validate script=bad.gd", 3, "did not pass");
    std::fs::remove_file(samples.path("my-game/coin.gd")).unwrap();
    let (status, out, _) = samples.attempt("call godot my-game project.validate --table");
    assert!(status == 3 && out.contains("data.dangling:\nkind"), "{out}");
}

#[test]
fn a_table_has_a_column_for_each_member_and_no_control_character() {
    let pets = json!([{"id": 1, "name": "Rex\u{1b}[2J\tII"}, {"id": 22, "tags": ["a"]}])
        .to_string()
        .replace("22", "99999999999999999999");
    let samples = Samples::with(MockApi::with(move |_, wire| wire.answer(200, "application/json", &pets)));
    let table = samples.run("call api openapi.yaml listPets --table");
    assert_eq!(
        table,
        format!("{:22}name        tags\n{:22}Rex [2J II\n{:34}[\"a\"]\n", "id", "1", "9".repeat(20))
    );
}

#[test]
fn a_frame_is_exported_in_one_command_and_no_other_file_is_replaced() {
    let samples = Samples::new();
    samples.draw("app.fig");
    let before = samples.read("app.fig");
    samples.run("call design app.fig export_image ids=1:2 scale=50 --out frame.png");
    let picture = image::open(samples.path("frame.png")).unwrap().to_rgb8();
    assert_eq!((picture.dimensions(), picture[(9, 9)].0), ((2000, 1500), [255, 0, 0]));
    for name in ["export_image.png", "export_image-2.png"] {
        samples.run("call design app.fig export_image");
        assert_eq!(image::image_dimensions(samples.path(name)).unwrap(), (40, 30));
    }
    assert_eq!(samples.json("call design app.fig export_image --json")["content"][1]["type"], "image");
    let step = r#"batch_update 'operations={"tool": "export_image", "arguments": {}}'"#;
    samples.fails(&format!("call design app.fig {step} --out app.fig"), 70, "the answer is in app.png");
    samples.fails("call design app.fig export_image --out app.fig", 1, "must end in");
    samples.fails("call design app.fig list_pages --out app.fig", 70, "--force");
    samples.fails("call design app.fig export_image path=a.png --out b.png", 2, "not both");
    samples.fails("call design app.fig save_file --dry-run", 2, "for a server");
    samples.fails("call design new.fig list_pages --new --save-as app.fig", 2, "--force");
    for flags in ["", "--force"] {
        samples.run(&format!("call design app.fig list_pages --out pages.json {flags}"));
        assert!(samples.read("pages.json").starts_with(b"{"));
    }
    assert_eq!(samples.read("app.fig"), before);
}

#[test]
fn an_edit_is_saved_where_it_is_asked_to_be_and_leaves_nothing_to_recover() {
    let samples = Samples::new();
    samples.draw("app.fig");
    let name = |file| samples.json(&format!("call design {file} get_node id=1:2"))["name"].take();
    samples.run("call design app.fig rename_node id=1:2 name=Tried --dry-run");
    samples.run("call design app.fig rename_node id=1:2 name=Copy --save-as copy.fig");
    samples.fails("call design app.fig rename_node id=9:9 name=None", 1, "not found");
    assert_eq!([name("app.fig"), name("copy.fig")], ["Red", "Copy"]);
    samples.fails("call design app.fig rename_node id=1:2 name=Saved", 0, "kept the old one");
    assert_eq!(name("app.fig"), "Saved");
    samples.fails("call design app.fig list_pages --new", 2, "there already");
    samples.fails("call design none.fig list_pages", 2, "--new");
    assert!(files_in(&samples.path("")).iter().all(|file| !file.to_str().unwrap().contains("recovery")));
}

#[test]
fn of_edits_that_race_each_is_kept_or_told_of_the_conflict() {
    let samples = Samples::new();
    samples.draw("app.fig");
    let add = |name| samples.attempt(&format!("call design app.fig create_page name={name}"));
    let ends = std::thread::scope(|scope| {
        [0, 1, 2, 3, 4, 5].map(|name| scope.spawn(move || add(name))).map(|call| call.join().unwrap())
    });
    assert!(ends.iter().all(|(status, _, said)| *status == 0 || said.contains("conflict")), "{ends:?}");
    let kept = ends.iter().filter(|(status, ..)| *status == 0).count();
    assert_eq!(samples.json("call design app.fig list_pages")["pages"].as_array().unwrap().len(), 1 + kept);
}

#[test]
fn notes_stay_out_of_the_answer() {
    let samples = Samples::with(MockApi::with(|_, wire| {
        wire.answer(200, "application/json\r\nx-total-count: 7", "[]")
    }));
    let (status, answer, notes) = samples.attempt("call api openapi.yaml listPets");
    assert_eq!((status, answer.trim(), notes.trim()), (0, "[]", "x-total-count: 7"));
}
