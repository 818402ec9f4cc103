//! Real shells, Pythons and Nodes under the sandbox, on folders, processes and servers that each test makes.

use super::*;

#[test]
fn smoke() {
    let command = Command {
        program: "/bin/sh".into(),
        args: vec!["-c".into(), "node -p 1+1; /usr/bin/python3 -c 'print(3)'".into()],
        cwd: "/usr".into(),
        ..Command::default()
    };
    let mut c = Confined::spawn(&command, &SandboxSettings::default()).unwrap();
    assert!(c.wait(Duration::from_secs(20)).unwrap().unwrap().success(), "{}", c.output());
    assert_eq!(c.output(), "2\n3\n");
    println!("{:?} {:?}", c.take_effects(), platform::Mode::detect(&SandboxSettings::default()));
}
