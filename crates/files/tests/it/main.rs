//! The crate, through its public interface.
#![cfg(unix)]
#![allow(clippy::unwrap_used)]

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::symlink,
    path::Path,
};

use toolyard_files::{Error, Root, private::Lock};

#[test]
fn no_path_or_link_leaves_the_root_or_enters_the_reserved_folder() {
    let folder = tempfile::tempdir().unwrap();
    let inside = folder.path().join("root");
    fs::create_dir_all(inside.join("a")).unwrap();
    symlink(folder.path(), inside.join("out")).unwrap();
    let root = Root::open(&inside, Some(&inside.join("state"))).unwrap();
    for path in ["../x", "a/../../x", "out/x", "/etc/passwd", "../root-sibling/x"] {
        assert!(matches!(root.place(Path::new(path)), Err(Error::Outside { .. })), "{path}");
    }
    assert!(matches!(root.place(Path::new("a/../state/x")), Err(Error::Reserved(_))));

    // A link that appears after the look is stopped by the system.
    let place = root.place(Path::new("a/x")).unwrap();
    fs::remove_dir(inside.join("a")).and_then(|()| symlink(folder.path(), inside.join("a"))).unwrap();
    assert!(place.replace(|file| file.write_all(b"x")).is_err() && !folder.path().join("x").exists());
}

#[test]
fn a_write_goes_through_a_link_and_a_failed_one_leaves_no_trace() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("real"), "old")
        .and_then(|()| symlink("real", folder.path().join("link")))
        .unwrap();
    let root = Root::open(folder.path(), None).unwrap();
    let (place, read) =
        (root.place(Path::new("link")).unwrap(), || fs::read_to_string(folder.path().join("real")).unwrap());
    assert!(place.replace(|file| file.write_all(b"half").and(Err(io::Error::other("full")))).is_err());
    assert_eq!((read(), folder.path().read_dir().unwrap().count()), ("old".into(), 2));
    place.replace(|file| file.write_all(b"new")).unwrap();
    assert!(read() == "new" && folder.path().join("link").is_symlink());
}

#[test]
fn a_lock_has_one_holder() {
    let folder = tempfile::tempdir().unwrap();
    let take = || Lock::try_take(&folder.path().join("lock")).unwrap();
    let first = take();
    assert!(first.is_some() && take().is_none());
    drop(first);
    assert!(take().is_some());
}
