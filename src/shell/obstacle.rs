//! The shell constructs under which the client does not honour a wildcard allow rule.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Obstacle {
    // The client sees the commands in these, but asks.
    KnownVariable,
    JoinedMessage,
    QuotedComment,
    Background,
    Subshell,
    NestedPipe,
    SplitPipe,
    PipedAssignment,
    OddRedirection,
    // The client gives up on these.
    Variable,
    Substitution,
    BraceExpansion,
    Quoting,
    Assignment,
    Redirection,
    Heredoc,
    Construct,
    Misread,
    Syntax,
    TooLong,
}

impl Obstacle {
    pub fn is_opaque(self) -> bool {
        self.gravity() >= Self::Variable.gravity()
    }

    /// Whether not even a rule that spells out the command approves it.
    pub fn bars_exact_rules(self) -> bool {
        self == Self::TooLong || self.gravity() == Self::Subshell.gravity()
    }

    /// Of several obstacles, the gravest is the one that counts.
    pub(super) fn gravity(self) -> u8 {
        match self {
            Self::KnownVariable | Self::JoinedMessage | Self::QuotedComment => 0,
            Self::Background => 1,
            Self::Subshell | Self::NestedPipe | Self::SplitPipe | Self::PipedAssignment | Self::OddRedirection => 2,
            Self::Syntax => 4,
            Self::TooLong => 5,
            _ => 3,
        }
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::KnownVariable | Self::Variable => "it uses a shell variable",
            Self::QuotedComment => "a line inside its quotes starts with `#`",
            Self::Background => "it runs in the background with `&`",
            Self::Subshell => "it has a subshell",
            Self::NestedPipe => "it has a pipe inside a loop, condition or substitution",
            Self::SplitPipe => "a line is continued right beside a pipe",
            Self::PipedAssignment => "one side of a pipe is only an assignment",
            Self::Misread => "the client cannot parse a lone `=`, or a comment after `&&` or `||`",
            Self::Substitution | Self::JoinedMessage => "it uses the output of a command or calculation",
            Self::BraceExpansion => "it has a brace expansion",
            Self::Quoting => "it has quoting or characters that shells read differently",
            Self::Assignment => "it has an assignment that the client cannot follow",
            Self::Redirection | Self::OddRedirection => "it has a redirection that the client cannot check",
            Self::Heredoc => "its here-document is unquoted, or more follows on its first line",
            Self::Construct => "it has a group, function, `case`, or `;` or `&` in a nested command",
            Self::Syntax => "it is not valid shell",
            Self::TooLong => "it is longer than 10,000 characters",
        }
    }
}
