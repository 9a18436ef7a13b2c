//! The compiler's output for each mistake. `TRYBUILD=overwrite` rewrites the saved copies.

#[test]
fn each_mistake_gives_its_message() {
    trybuild::TestCases::new().compile_fail("ui/*.rs");
}

#[test]
fn one_mistake_gives_one_error() {
    for entry in std::fs::read_dir("ui").unwrap() {
        let path = entry.unwrap().path();
        if path
            .extension()
            .is_some_and(|extension| extension == "stderr")
        {
            let errors = std::fs::read_to_string(&path)
                .unwrap()
                .lines()
                .filter(|line| line.starts_with("error"))
                .count();
            assert_eq!(errors, 1, "{}", path.display());
        }
    }
}
