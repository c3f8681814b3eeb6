//! Why the client skips a rule, or never consults it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Defect {
    Unclosed,
    TextAfterParenthesis,
    StraySpace,
    NotAToolName,
    SuffixOnTool,
    EmptyParentheses,
    EmptyPrefix,
    SubjectAsParameter,
    ToolWildcardInAllow,
    PatternOnMcp,
    NotADomain,
    PrefixOnPath,
    PathOnOtherTool,
    ImpossiblePath,
    NameInAsk,
    PatternNotRead,
    ManagedOnly,
}

impl Defect {
    /// Whether the text does not even have the shape of a rule.
    pub fn is_malformed(self) -> bool {
        matches!(self, Self::Unclosed | Self::TextAfterParenthesis | Self::NotAToolName | Self::SuffixOnTool)
    }

    pub fn explanation(self) -> &'static str {
        match self {
            Self::Unclosed => "its parenthesis is never closed",
            Self::TextAfterParenthesis => "a rule must end at its closing parenthesis",
            Self::StraySpace => "it has a stray space",
            Self::NotAToolName => "a tool's name starts with a capital or `mcp__`",
            Self::SuffixOnTool => "a pattern belongs in parentheses after the tool's name",
            Self::EmptyParentheses => "its parentheses are empty",
            Self::EmptyPrefix => "nothing stands before `:*`",
            Self::SubjectAsParameter => "a tool's main field is matched directly, not by name",
            Self::ToolWildcardInAllow => "an allow rule takes a star in a tool's name only after `mcp__server__`",
            Self::PatternOnMcp => "an MCP rule takes no pattern",
            Self::NotADomain => "WebFetch takes `domain:` and a host, with no scheme, port or path",
            Self::PrefixOnPath => "`:*` belongs to Bash rules, not to paths",
            Self::PathOnOtherTool => "only Read and Edit rules take a path",
            Self::ImpossiblePath => "no path matches this pattern",
            Self::NameInAsk => "an ask rule is never consulted for a single agent or skill",
            Self::PatternNotRead => "this tool takes no pattern",
            Self::ManagedOnly => "the managed settings set `allowManagedPermissionRulesOnly`",
        }
    }
}
