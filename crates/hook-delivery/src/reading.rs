//! The one reading of a hook's output, on which the reaction and the verdict both rest.

use hook_protocol::Consequence::{self, Tell, Veto};
use hook_protocol::{
    Answer, BlockMechanism, Convention, EventCapability, Handler, HookInput, HookOutput,
    HookProtocol, Loss, LossCause, Permission, Printed, Quirk, Stdout, TextLimit,
};
use serde_json::Value;

use crate::cure::Cures;
use crate::{DeliveryChannel, Exit, HookEmission, Stream};

/// Text that a hook addressed to the model.
#[derive(Debug, Clone)]
pub(crate) struct Text {
    pub(crate) body: String,
    pub(crate) channel: DeliveryChannel,
    pub(crate) stream: Stream,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum SignalKind {
    Halt,
    Block,
    /// A reason that is only told beside some hook's refusal.
    Remark,
    Message,
    /// A text that takes the place of the prompt or the tool's result.
    Replacement,
}

impl SignalKind {
    pub(crate) fn only_informs(self) -> bool {
        matches!(self, Self::Message | Self::Replacement)
    }
}

/// One part of a hook's answer, with what it leads to on this event.
#[derive(Debug, Clone)]
pub(crate) struct Signal {
    pub(crate) kind: SignalKind,
    pub(crate) mechanisms: Vec<BlockMechanism>,
    pub(crate) consequences: &'static [Consequence],
    pub(crate) text: Option<Text>,
}

/// What the harness takes from one hook.
#[derive(Debug, Default)]
pub(crate) struct Reading {
    /// In the order in which the harness acts on them.
    pub(crate) signals: Vec<Signal>,
    pub(crate) permission: Option<Permission>,
    pub(crate) updated_input: Option<Value>,
    pub(crate) background: bool,
    /// The JSON, if the harness accepts it.
    pub(crate) accepted: Option<HookOutput>,
    pub(crate) losses: Vec<(Stream, Loss)>,
}

impl Reading {
    pub(crate) fn has(&self, kind: SignalKind) -> bool {
        self.signals.iter().any(|signal| signal.kind == kind)
    }

    /// Whether the harness starts no hook after this one.
    pub(crate) fn skips_later_hooks(&self, row: &EventCapability) -> bool {
        let has_failed =
            self.signals.iter().any(|it| it.kind == SignalKind::Block && it.mechanisms.is_empty());
        let objects =
            self.has(SignalKind::Block) || matches!(self.permission, Some(Permission::Ask(_)));
        (row.has(Quirk::RefusalSkipsLaterHooks) && objects)
            || (row.has(Quirk::FailsClosed) && has_failed)
    }
}

/// The stream in which the harness looks for the hook's answer.
pub(crate) fn answer_stream(emission: &HookEmission<'_>, protocol: &HookProtocol) -> Stream {
    if protocol.has(Convention::ReadsOneStream) && emission.stdout.trim().is_empty() {
        Stream::Stderr
    } else {
        Stream::Stdout
    }
}

pub(crate) fn read_stdout(
    event: &HookInput,
    handler: &Handler,
    stdout: &str,
    protocol: &HookProtocol,
) -> Stdout {
    let mut printed = Printed::new(protocol.event_of(event), stdout);
    printed.tool = event.tool_name();
    printed.background = handler.background;
    (protocol.read_stdout)(&printed, protocol)
}

pub(crate) fn read(
    event: &HookInput,
    handler: &Handler,
    emission: &HookEmission<'_>,
    protocol: &HookProtocol,
    row: &EventCapability,
) -> Reading {
    let stream = answer_stream(emission, protocol);
    let stdout = read_stdout(event, handler, stream.of(emission), protocol);
    let background = handler.background || matches!(&stdout, Stdout::Answer(a) if a.background);
    let cures = Cures { event: protocol.event_of(event), protocol, row };
    let reading = Reading { background, ..Reading::default() };
    let mut reader =
        Reader { handler, emission, protocol, row, cures, stream, remark: None, reading };
    reader.read(stdout);
    reader.reading
}

struct Reader<'a> {
    handler: &'a Handler,
    emission: &'a HookEmission<'a>,
    protocol: &'a HookProtocol,
    row: &'a EventCapability,
    cures: Cures<'a>,
    /// Where the answer was found.
    stream: Stream,
    remark: Option<String>,
    reading: Reading,
}

impl Reader<'_> {
    fn read(&mut self, stdout: Stdout) {
        let exit = self.emission.exit;
        if exit == Exit::TimedOut {
            self.lose(Stream::Stdout, Cures::timed_out());
            self.lose(Stream::Stderr, Cures::timed_out());
            return self.fail();
        }
        if self.protocol.has(Convention::ReadsOneStream) {
            return self.read_one_stream(stdout);
        }
        let stdout = self.unread_stdout().map_or(stdout, Stdout::from);
        if self.reading.background {
            return self.read_background(stdout);
        }
        let echo = self.row.has(Quirk::EchoesOutput).then(|| self.echo(&stdout));
        let notices = self.row.has(Quirk::EchoesNotices).then(|| self.notices(&stdout));
        let is_discarded = matches!(stdout, Stdout::Discarded(_));
        let is_void =
            matches!(&stdout, Stdout::Discarded(l) if l.cause == LossCause::WrongEventName);
        match stdout {
            Stdout::Empty => {}
            Stdout::Text(_) if self.fallback_reason().is_some() => {}
            Stdout::Text(text) => self.read_plain(text, self.row.plain_stdout),
            Stdout::Answer(answer) => self.read_answer(*answer),
            Stdout::Discarded(loss) => self.lose(Stream::Stdout, loss),
        }
        let exit_counts = if self.exits_to_block() {
            self.read_block_exit(is_void)
        } else {
            self.lose(Stream::Stderr, self.cures.unread_stderr(exit));
            false
        };
        if !exit_counts && (is_discarded || !exit.is_success()) {
            self.fail();
        }
        if let Some(texts) = echo {
            self.reading.signals.iter_mut().for_each(|signal| signal.text = None);
            self.add_echoes(texts);
        }
        self.add_echoes(notices.unwrap_or_default());
    }

    /// Why stdout is not looked at, if the way in which the hook ended rules that out.
    fn unread_stdout(&self) -> Option<Loss> {
        if self.emission.exit.is_success() {
            None
        } else if self.protocol.has(Convention::ReadsStdoutOnlyOnSuccess) {
            Some(self.cures.stdout_after_failure())
        } else if self.exits_to_block() {
            self.row.has(Quirk::ExitReplacesStdout).then(|| self.cures.stdout_beside_exit())
        } else if self.protocol.has(Convention::ReadsStdoutUnlessFailed) {
            Some(self.cures.stdout_of_failed_hook(self.emission.exit))
        } else {
            None
        }
    }

    /// Reads a hook by [`Convention::ReadsOneStream`].
    fn read_one_stream(&mut self, answer: Stdout) {
        let (exit, row) = (self.emission.exit, self.row);
        let code_blocks = exit.code().is_some_and(|code| code > 1);
        match answer {
            Stdout::Empty => {}
            Stdout::Text(_) if code_blocks && row.block_exit.is_empty() => {
                self.lose(self.stream, self.cures.ignored_block());
            }
            Stdout::Text(body) if code_blocks => {
                let channel = DeliveryChannel::ExitCodeFeedback;
                let reason = Text { body, channel, stream: self.stream };
                let mechanism = Some(BlockMechanism::ExitCode);
                self.add_refusal(SignalKind::Block, mechanism, row.block_exit, Some(reason));
            }
            Stdout::Text(text) => {
                if row.has(Quirk::LastDecisionWins) {
                    self.reading.permission = Some(Permission::Allow);
                }
                match self.stream {
                    Stream::Stdout => self.read_plain(text, &[]),
                    Stream::Stderr => self.lose(Stream::Stderr, self.cures.unread_stderr(exit)),
                }
            }
            Stdout::Answer(answer) => {
                let refuses = answer.block.is_some() || answer.halt.is_some();
                self.read_answer(*answer);
                if code_blocks && !refuses && !row.block_exit.is_empty() {
                    self.lose(self.stream, self.cures.json_beats_exit(exit));
                }
            }
            Stdout::Discarded(_) if code_blocks && !row.block_exit.is_empty() => {
                self.lose(self.stream, self.cures.json_beats_exit(exit));
            }
            Stdout::Discarded(loss) => self.lose(self.stream, loss),
        }
        if self.stream == Stream::Stdout {
            let loss = if code_blocks {
                Cures::stderr_behind_stdout()
            } else {
                self.cures.unread_stderr(exit)
            };
            self.lose(Stream::Stderr, loss);
        }
    }

    fn exits_to_block(&self) -> bool {
        self.emission.exit == Exit::Code(self.protocol.block_exit_code)
    }

    fn fallback_reason(&self) -> Option<Text> {
        let applies = self.protocol.has(Convention::StdoutIsFallbackReason)
            && self.exits_to_block()
            && !self.row.block_exit.is_empty();
        let body = self.emission.stdout.trim();
        (applies && !body.is_empty() && self.stderr().is_none())
            .then(|| Text::stdout(body.to_owned(), DeliveryChannel::ExitCodeFeedback))
    }

    fn read_plain(&mut self, text: String, consequences: &'static [Consequence]) {
        if self.emission.exit.is_success() && consequences.contains(&Tell) {
            self.add_context(text, DeliveryChannel::PlainStdout, consequences);
        } else {
            self.lose(Stream::Stdout, self.cures.unread_plain(&text, self.emission.exit));
        }
    }

    fn read_answer(&mut self, answer: Answer) {
        let (row, stream) = (self.row, self.stream);
        if let Some(halt) = answer.halt {
            if row.halt.is_empty() {
                self.lose(self.stream, self.cures.ignored_halt());
            } else {
                self.add_refusal(
                    SignalKind::Halt,
                    Some(BlockMechanism::HaltField),
                    row.halt,
                    Text::reason(halt.reason, stream),
                );
            }
        }
        if let Some(block) = answer.block {
            if row.block_decision.is_empty() {
                self.lose(self.stream, self.cures.ignored_block());
            } else {
                let mechanism = Some(BlockMechanism::DenyDecision);
                self.add_refusal(
                    SignalKind::Block,
                    mechanism,
                    row.block_decision,
                    Text::reason(block.reason, stream),
                );
            }
        }
        if row.has(Quirk::PoolsReasons) && answer.remark.is_some() {
            self.add_refusal(
                SignalKind::Remark,
                None,
                &[Tell],
                Text::reason(answer.remark, stream),
            );
        } else {
            self.remark = answer.remark;
        }
        self.read_contexts([answer.context, answer.extra_text], row.context);
        if let Some(body) = answer.replacement {
            self.reading.signals.push(Signal {
                kind: SignalKind::Replacement,
                mechanisms: Vec::new(),
                consequences: &[Tell],
                text: Some(Text { body, channel: DeliveryChannel::AdditionalContext, stream }),
            });
        }
        answer.ignored.into_iter().for_each(|loss| self.lose(self.stream, loss));
        self.reading.permission = answer.permission;
        self.reading.updated_input = answer.updated_input;
        self.reading.accepted = Some(answer.output);
    }

    fn read_contexts(&mut self, texts: [Option<String>; 2], consequences: &'static [Consequence]) {
        for text in texts.into_iter().flatten() {
            if self.row.context.contains(&Tell) {
                self.add_context(text, DeliveryChannel::AdditionalContext, consequences);
            } else {
                self.lose(self.stream, self.cures.ignored_context());
            }
        }
    }

    /// Returns whether the exit code counted as a block.
    fn read_block_exit(&mut self, is_void: bool) -> bool {
        let (row, mechanism) = (self.row, BlockMechanism::ExitCode);
        if row.has(Quirk::ExitReasonInJson) {
            self.read_exit_with_json_reason();
            return true;
        }
        let stderr = self.stderr().or_else(|| self.fallback_reason());
        let json_block = self.reading.signals.iter_mut().find(|s| s.kind == SignalKind::Block);
        if row.block_exit.is_empty() {
            self.lose(Stream::Stderr, self.cures.ignored_block());
            return false;
        } else if let Some(block) = json_block {
            block.mechanisms.push(mechanism);
            self.lose(Stream::Stderr, Cures::stderr_beside_json());
        } else if is_void {
            self.lose(Stream::Stderr, self.cures.voided_exit());
            if !row.has(Quirk::VetoSurvivesWrongEvent) {
                return false;
            }
            self.add_refusal(SignalKind::Block, Some(mechanism), &[Veto], None);
        } else if self.looks_like_missing_script() {
            self.lose(Stream::Stderr, self.cures.mistaken_for_missing_script());
            return false;
        } else if stderr.is_none() && self.protocol.has(Convention::BlockExitNeedsReason) {
            return false;
        } else {
            self.add_refusal(SignalKind::Block, Some(mechanism), row.block_exit, stderr);
        }
        true
    }

    /// Reads the block exit code by [`Quirk::ExitReasonInJson`].
    fn read_exit_with_json_reason(&mut self) {
        let reason = Text::reason(self.remark.take(), Stream::Stdout);
        let signals = &mut self.reading.signals;
        let json_block = signals.iter().position(|signal| signal.kind == SignalKind::Block);
        let json_block = json_block.map(|index| signals.remove(index));
        if reason.is_none() && json_block.as_ref().is_some_and(|block| block.text.is_some()) {
            self.lose(Stream::Stdout, self.cures.reason_beside_exit());
        }
        self.lose(Stream::Stderr, self.cures.reason_beside_exit());
        let mechanisms = json_block.into_iter().flat_map(|block| block.mechanisms);
        let mechanisms: Vec<_> = mechanisms.chain([BlockMechanism::ExitCode]).collect();
        self.add_refusal(SignalKind::Block, mechanisms, self.row.block_decision, reason);
    }

    fn looks_like_missing_script(&self) -> bool {
        self.row.quirks.iter().any(|quirk| {
            let Quirk::MissingScriptPasses(phrases) = quirk else {
                return false;
            };
            let stderr = self.emission.stderr.to_lowercase();
            self.emission.stdout.trim().is_empty() && phrases.iter().any(|p| stderr.contains(p))
        })
    }

    /// A hook that nobody waits for can only inform.
    fn read_background(&mut self, stdout: Stdout) {
        match stdout {
            Stdout::Empty => {}
            Stdout::Text(text) if self.row.plain_stdout.is_empty() => self.read_plain(text, &[]),
            Stdout::Text(text) => self.read_plain(text, &[Tell]),
            Stdout::Discarded(loss) => self.lose(Stream::Stdout, loss),
            Stdout::Answer(answer) => {
                let asks =
                    matches!(answer.permission, Some(Permission::Ask(_) | Permission::Defer));
                if asks
                    || answer.block.is_some()
                    || answer.halt.is_some()
                    || answer.updated_input.is_some()
                {
                    self.lose(Stream::Stdout, Cures::background_control());
                }
                self.read_contexts([answer.context, answer.extra_text], &[Tell]);
                answer.ignored.into_iter().for_each(|loss| self.lose(Stream::Stdout, loss));
            }
        }
        let takes_feedback = self.row.has(Quirk::BackgroundFeedback)
            || (self.handler.rewakes && self.row.has(Quirk::RewakeFeedback));
        if !self.exits_to_block() {
            self.lose(Stream::Stderr, self.cures.unread_stderr(self.emission.exit));
        } else if takes_feedback {
            self.add_message(&[Tell], self.stderr());
        } else {
            self.lose(Stream::Stderr, Cures::background_control());
        }
    }

    /// The texts that stand for this hook in the output of the command that caused the event.
    fn echo(&self, stdout: &Stdout) -> Vec<Text> {
        let failed = !self.emission.exit.is_success();
        let raw =
            Text::stdout(self.emission.stdout.trim().to_owned(), DeliveryChannel::PlainStdout);
        let (shown, with_stderr) = match stdout {
            Stdout::Answer(answer) if answer.block.is_some() => {
                let reason = answer.block.clone().and_then(|block| block.reason);
                let reason = reason.map(|body| Text::stdout(body, DeliveryChannel::DecisionReason));
                let lacks_reason = reason.is_none();
                (reason, lacks_reason)
            }
            _ if self.exits_to_block() => (None, true),
            Stdout::Discarded(loss) => {
                ((loss.cause == LossCause::InvalidJson).then_some(raw), failed)
            }
            _ => ((!failed).then_some(raw), failed),
        };
        let texts = shown.into_iter().chain(self.stderr().filter(|_| with_stderr));
        texts.filter(|text| !text.body.is_empty()).collect()
    }

    /// The texts for the user that the output of the command that caused the event includes.
    fn notices(&self, stdout: &Stdout) -> Vec<Text> {
        let shown = |body: &str| Text::stdout(body.trim().to_owned(), DeliveryChannel::PlainStdout);
        let failed = !self.emission.exit.is_success() && !self.exits_to_block();
        let notice = match stdout {
            Stdout::Answer(answer) => answer.output.text("systemMessage").map(shown),
            Stdout::Discarded(loss) if loss.cause == LossCause::WrongEventName => {
                Some(shown(self.emission.stdout))
            }
            Stdout::Empty | Stdout::Text(_) | Stdout::Discarded(_) => {
                self.stderr().filter(|_| failed)
            }
        };
        notice.into_iter().filter(|text| !text.body.is_empty()).collect()
    }

    fn add_echoes(&mut self, texts: Vec<Text>) {
        self.reading.losses.retain(|(stream, _)| texts.iter().all(|text| text.stream != *stream));
        for text in texts {
            self.add_message(&[Tell], Some(text));
        }
    }

    fn fail(&mut self) {
        let has_crashed = match self.emission.exit {
            Exit::Code(code) => code != 0 && !self.exits_to_block(),
            Exit::Signal => true,
            Exit::TimedOut => false,
        };
        let blocks =
            self.handler.blocks_on_failure || (has_crashed && self.row.has(Quirk::FailsClosed));
        if blocks && !self.reading.background {
            self.add_refusal(SignalKind::Block, None, self.row.failure, None);
        }
    }

    fn stderr(&self) -> Option<Text> {
        let body = self.emission.stderr.trim();
        (!body.is_empty()).then(|| Text {
            body: body.to_owned(),
            channel: DeliveryChannel::ExitCodeFeedback,
            stream: Stream::Stderr,
        })
    }

    fn add_context(
        &mut self,
        body: String,
        channel: DeliveryChannel,
        then: &'static [Consequence],
    ) {
        let limit =
            self.handler.context_limit.or(self.row.context_limit).or(self.protocol.context_limit);
        let text = self.within(limit, Text { body, channel, stream: self.stream });
        self.add_message(then, Some(text));
    }

    fn add_message(&mut self, consequences: &'static [Consequence], text: Option<Text>) {
        let kind = SignalKind::Message;
        self.reading.signals.push(Signal { kind, mechanisms: Vec::new(), consequences, text });
    }

    fn add_refusal(
        &mut self,
        kind: SignalKind,
        mechanisms: impl IntoIterator<Item = BlockMechanism>,
        consequences: &'static [Consequence],
        text: Option<Text>,
    ) {
        // A reason that the event does not pass on is for the user, and so is not lost.
        let text = text.filter(|_| consequences.contains(&Tell));
        let text = text.map(|text| self.within(self.row.reason_limit, text));
        let signal =
            Signal { kind, mechanisms: mechanisms.into_iter().collect(), consequences, text };
        let signals = &mut self.reading.signals;
        signals.insert(signals.partition_point(|other| !other.kind.only_informs()), signal);
    }

    fn within(&mut self, limit: Option<TextLimit>, mut text: Text) -> Text {
        if let Some(limit) = limit
            && let Some(cut) = limit.cut(&text.body)
        {
            self.lose(text.stream, Cures::too_long(limit));
            text.body = cut;
        }
        text
    }

    fn lose(&mut self, stream: Stream, loss: Loss) {
        if !stream.of(self.emission).trim().is_empty() {
            self.reading.losses.push((stream, loss));
        }
    }
}

impl Text {
    fn reason(body: Option<String>, stream: Stream) -> Option<Self> {
        Some(Self { body: body?, channel: DeliveryChannel::DecisionReason, stream })
    }

    pub(crate) fn stdout(body: String, channel: DeliveryChannel) -> Self {
        Self { body, channel, stream: Stream::Stdout }
    }
}
