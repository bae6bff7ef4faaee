//! Compiling rules about system calls into a seccomp program.

use std::collections::BTreeMap;

use nix::errno::Errno;
use nix::libc::{self, c_long, sock_filter};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xC000_00B7;

/// The first call that the rules were written without, `fchmodat2`. It and all later ones seem not
/// to exist, which programs expect of an older kernel. The x32 calls lie above it too.
const FIRST_UNKNOWN: u32 = 452;

// Offsets in `struct seccomp_data`.
const NUMBER: u32 = 0;
const ARCH: u32 = 4;
const ARGUMENTS: u32 = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Action {
    Allow,
    /// Hold the call until the supervisor has answered.
    Notify,
    Fail(Errno),
    /// Report success without doing anything.
    Pretend,
}

/// A test of the argument with this index.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Test {
    /// Its low 32 bits, which is all that the kernel reads of an `int`, have this value.
    Is(u32, u32),
    /// The same, after masking with the first value.
    Masked(u32, u32, u32),
    /// It has any of these bits.
    AnyOf(u32, u32),
}

/// For each call, cases that are tried in order and an action for the rest. Other calls are
/// allowed.
#[derive(Debug, Default)]
pub(crate) struct Rules(BTreeMap<u32, Rule>);

type Rule = (Vec<(Test, Action)>, Action);

impl Rules {
    pub(crate) fn always(&mut self, calls: &[c_long], action: Action) {
        for &call in calls {
            self.when(call, [], action);
        }
    }

    /// Replaces the rule for `call`.
    pub(crate) fn when(
        &mut self,
        call: c_long,
        cases: impl IntoIterator<Item = (Test, Action)>,
        otherwise: Action,
    ) {
        let call = u32::try_from(call).expect("system call numbers are small");
        self.0.insert(call, (cases.into_iter().collect(), otherwise));
    }

    /// Lets through the calls that would be held, for a filter that has no listener.
    pub(crate) fn stop_holding(&mut self) {
        for (cases, otherwise) in self.0.values_mut() {
            for action in cases.iter_mut().map(|(_, action)| action).chain([otherwise]) {
                if *action == Action::Notify {
                    *action = Action::Allow;
                }
            }
        }
    }

    pub(crate) fn compile(&self) -> Vec<sock_filter> {
        // The calls form runs that share a rule; each is listed by its first number.
        let (allow, unknown) =
            ((Vec::new(), Action::Allow), (Vec::new(), Action::Fail(Errno::ENOSYS)));
        let mut runs: Vec<(u32, &Rule)> = Vec::new();
        for call in 0..FIRST_UNKNOWN {
            let rule = self.0.get(&call).unwrap_or(&allow);
            let continues = |(_, last): &(u32, &Rule)| {
                last.0.is_empty() && rule.0.is_empty() && last.1 == rule.1
            };
            if !runs.last().is_some_and(continues) {
                runs.push((call, rule));
            }
        }
        runs.push((FIRST_UNKNOWN, &unknown));

        let mut program = vec![
            load(ARCH),
            jump(libc::BPF_JEQ, ARCHITECTURE, 1, 0),
            statement(libc::BPF_RET, libc::SECCOMP_RET_KILL_PROCESS),
            load(NUMBER),
        ];
        program.extend(search(&runs));
        program
    }
}

/// A binary search. The kernel runs the program for every call number when it is installed, so a
/// list would slow each start.
fn search(runs: &[(u32, &Rule)]) -> Vec<sock_filter> {
    if let [(_, (cases, otherwise))] = runs {
        return cases
            .iter()
            .flat_map(|&(test, action)| case(test, action))
            .chain([give(*otherwise)])
            .collect();
    }
    let (low, high) = runs.split_at(runs.len() / 2);
    let (first_high, low) = (high[0].0, search(low));
    let branch = match u8::try_from(low.len()) {
        Ok(distance) => vec![jump(libc::BPF_JGE, first_high, distance, 0)],
        Err(_) => vec![
            jump(libc::BPF_JGE, first_high, 0, 1),
            statement(libc::BPF_JMP | libc::BPF_JA, low.len().try_into().unwrap_or(u32::MAX)),
        ],
    };
    [branch, low, search(high)].concat()
}

fn case(test: Test, action: Action) -> Vec<sock_filter> {
    // Both architectures are little-endian, so an argument's low half comes first.
    let argument = |index: u32| load(ARGUMENTS + 8 * index);
    let mut code = match test {
        Test::Is(index, value) => vec![argument(index), jump(libc::BPF_JEQ, value, 0, 1)],
        Test::Masked(index, mask, value) => vec![
            argument(index),
            statement(libc::BPF_ALU | libc::BPF_AND, mask),
            jump(libc::BPF_JEQ, value, 0, 1),
        ],
        Test::AnyOf(index, bits) => vec![argument(index), jump(libc::BPF_JSET, bits, 0, 1)],
    };
    code.push(give(action));
    code
}

fn give(action: Action) -> sock_filter {
    let value = match action {
        Action::Allow => libc::SECCOMP_RET_ALLOW,
        Action::Notify => libc::SECCOMP_RET_USER_NOTIF,
        Action::Fail(errno) => libc::SECCOMP_RET_ERRNO | errno as u32,
        Action::Pretend => libc::SECCOMP_RET_ERRNO,
    };
    statement(libc::BPF_RET, value)
}

fn load(offset: u32) -> sock_filter {
    statement(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, offset)
}

fn jump(comparison: u32, k: u32, jt: u8, jf: u8) -> sock_filter {
    sock_filter { jt, jf, ..statement(libc::BPF_JMP | comparison, k) }
}

#[expect(clippy::cast_possible_truncation, reason = "opcodes have eight bits")]
fn statement(code: u32, k: u32) -> sock_filter {
    sock_filter { code: code as u16, jt: 0, jf: 0, k }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// Runs `program` as the kernel would, on a call whose arguments all have one value.
    fn interpret(program: &[sock_filter], architecture: u32, call: u32, argument: u32) -> u32 {
        let (mut next, mut accumulator) = (0, 0);
        loop {
            let sock_filter { code, jt, jf, k } = program[next];
            let branch = |taken| usize::from(if taken { jt } else { jf });
            next += 1;
            match (code, k) {
                (0x20, NUMBER) => accumulator = call,
                (0x20, ARCH) => accumulator = architecture,
                (0x20, _) => accumulator = argument,
                (0x54, _) => accumulator &= k,
                (0x05, _) => next += k as usize,
                (0x15, _) => next += branch(accumulator == k),
                (0x35, _) => next += branch(accumulator >= k),
                (0x45, _) => next += branch(accumulator & k != 0),
                (0x06, _) => return k,
                _ => panic!("unknown opcode {code:#x}"),
            }
        }
    }

    #[test]
    fn a_foreign_architecture_is_killed() {
        let program = Rules::default().compile();
        assert_eq!(interpret(&program, 0x4000_0003, 1, 0), libc::SECCOMP_RET_KILL_PROCESS);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn the_program_does_what_the_rules_say(
            table in prop::collection::btree_map(0..FIRST_UNKNOWN, prop::option::of(0..4_u32), 0..300),
            argument in 0..8_u32,
        ) {
            let mut rules = Rules::default();
            for (&call, value) in &table {
                let cases = value.iter().flat_map(|&value| {
                    [(Test::AnyOf(0, 4), Action::Allow), (Test::Masked(1, 3, value), Action::Pretend)]
                });
                rules.when(call.into(), cases, Action::Notify);
            }
            let program = rules.compile();
            for call in (0..FIRST_UNKNOWN + 2).chain([0x4000_0001]) {
                let expected = match table.get(&call) {
                    None if call >= FIRST_UNKNOWN => Action::Fail(Errno::ENOSYS),
                    None => Action::Allow,
                    Some(Some(_)) if argument & 4 != 0 => Action::Allow,
                    Some(Some(value)) if argument == *value => Action::Pretend,
                    Some(_) => Action::Notify,
                };
                prop_assert_eq!(interpret(&program, ARCHITECTURE, call, argument), give(expected).k);
            }
        }
    }
}
