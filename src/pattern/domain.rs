//! Patterns of `WebFetch(domain:…)` rules.

use super::wildcard::Wildcard;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DomainPattern {
    /// Whether one or more labels of any kind come before `labels`, as in `*.example.com` and `*`.
    pub any_subdomain: bool,
    pub labels: Vec<Wildcard>,
}

impl DomainPattern {
    /// `None` for what no host can equal, such as a pattern with a scheme, a port or a path.
    pub fn new(pattern: &str) -> Option<Self> {
        let host = url::Host::parse(pattern).map_or_else(|_| pattern.to_lowercase(), |host| host.to_string());
        let is_ipv6 = host.starts_with('[') && host.ends_with(']');
        let host = host.trim_end_matches('.');
        if !is_ipv6 && host.contains(['/', ':', ' ', '@', '?', '#']) || host.split('.').any(str::is_empty) {
            return None;
        }
        let mut labels = host.split('.').peekable();
        let any_subdomain = labels.next_if_eq(&"*").is_some();
        Some(Self { any_subdomain, labels: labels.map(Wildcard::new).collect() })
    }

    pub fn matches(&self, host: &str) -> bool {
        let mut labels = host.trim_end_matches('.').rsplit('.');
        self.labels.iter().rev().all(|pattern| labels.next().is_some_and(|label| pattern.matches(label)))
            && labels.next().is_some() == self.any_subdomain
    }

    /// A host that matches, with `filler` for each star and `depth` labels for a leading one.
    pub fn fill(&self, filler: &str, depth: usize) -> String {
        let subdomains = std::iter::repeat_n(filler.to_owned(), if self.any_subdomain { depth } else { 0 });
        subdomains.chain(self.labels.iter().map(|label| label.fill(|_| filler))).collect::<Vec<_>>().join(".")
    }
}
