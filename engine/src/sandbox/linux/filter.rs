//! Compiles the table of calls to a seccomp filter. By hand, since seccompiler has no action that notifies.

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, SECCOMP_RET_ALLOW, SECCOMP_RET_ERRNO,
    SECCOMP_RET_USER_NOTIF, c_long, sock_filter,
};

use super::calls::{self, When};

const ARCHITECTURE: u32 = if cfg!(target_arch = "x86_64") { 0xc000_003e } else { 0xc000_00b7 };
// Offsets into `seccomp_data`.
const NUMBER_AT: u32 = 0;
const ARCHITECTURE_AT: u32 = 4;
const ARGUMENTS_AT: u32 = 16;

/// A `sendmsg` with `pass` as its unused fourth argument goes unseen.
pub fn compile(confine: bool, pass: u32) -> Vec<sock_filter> {
    let fail = |errno: i32| SECCOMP_RET_ERRNO | errno.cast_unsigned();
    let foreign = if confine { fail(libc::ENOSYS) } else { SECCOMP_RET_ALLOW };
    let mut program = vec![load(ARCHITECTURE_AT), jump(BPF_JEQ, ARCHITECTURE, 1, 0), give(foreign)];
    program.extend([load(NUMBER_AT), jump(BPF_JGE, calls::FIRST_UNKNOWN, 0, 1), give(fail(libc::ENOSYS))]);
    program.extend(rule(libc::SYS_sendmsg, When::Equal(3, pass), SECCOMP_RET_ALLOW));
    for (number, when, _) in calls::watched() {
        program.extend(rule(number, when, SECCOMP_RET_USER_NOTIF));
    }
    let forbidden = if confine { &calls::FORBIDDEN[..] } else { &[] };
    for (numbers, errno) in [(&calls::ABSENT[..], libc::ENOSYS), (&calls::IGNORED[..], 0), (forbidden, libc::EPERM)] {
        program.extend(numbers.iter().flat_map(|&number| rule(number, When::Always, fail(errno))));
    }
    program.push(give(SECCOMP_RET_ALLOW));
    program
}

/// Expects the call's number to be loaded, and leaves it so for the next rule.
fn rule(number: c_long, when: When, action: u32) -> Vec<sock_filter> {
    let low = |argument: usize| ARGUMENTS_AT + 8 * argument as u32;
    let mut body = match when {
        When::Always => return vec![jump(BPF_JEQ, number as u32, 0, 1), give(action)],
        When::AnyBit(argument, bits) => vec![load(low(argument)), jump(BPF_JSET, bits, 0, 1)],
        When::Equal(argument, value) => vec![load(low(argument)), jump(BPF_JEQ, value, 0, 1)],
        When::Unequal(argument, value) => vec![load(low(argument)), jump(BPF_JEQ, value, 1, 0)],
        When::NotNull(argument) => {
            vec![load(low(argument)), jump(BPF_JEQ, 0, 0, 2), load(low(argument) + 4), jump(BPF_JEQ, 0, 1, 0)]
        }
    };
    body.extend([give(action), load(NUMBER_AT)]);
    body.insert(0, jump(BPF_JEQ, number as u32, 0, body.len() as u8));
    body
}

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

/// Skips `yes` instructions if the test holds, else `no`.
fn jump(test: u32, value: u32, yes: u8, no: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: yes, jf: no, k: value }
}

fn give(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}
