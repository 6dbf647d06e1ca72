//! Which proxy a request goes through, by the rules of GitHub's runner.

use ureq::{Proxy, http::Uri};

pub fn for_address(uri: &Uri) -> Option<Proxy> {
    let (scheme_variable, default_port) = match uri.scheme_str() {
        Some("https") => ("https_proxy", 443),
        _ => ("http_proxy", 80),
    };
    let port = uri.port_u16().unwrap_or(default_port);
    if is_excepted(uri.host()?, port, &variable("no_proxy").unwrap_or_default()) {
        return None;
    }
    let address = variable(scheme_variable).or_else(|| variable("all_proxy"))?;
    Proxy::new(address.trim()).ok()
}

/// A variable by its name in lower case, or else in upper case.
fn variable(name: &str) -> Option<String> {
    [name.to_owned(), name.to_uppercase()]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok())
        .find(|value| !value.trim().is_empty())
}

fn is_excepted(host: &str, port: u16, no_proxy: &str) -> bool {
    let host = host.trim_matches(['[', ']']).to_lowercase();
    no_proxy.to_lowercase().split([',', ' ']).any(|entry| {
        let (name, only_port) = split_port(entry.trim());
        only_port.is_none_or(|only_port| only_port == port) && covers(name, &host)
    })
}

fn split_port(entry: &str) -> (&str, Option<u16>) {
    // The colons of an IPv6 address come before a port only inside brackets.
    if let Some((name, port)) = entry.rsplit_once(':')
        && (name.ends_with(']') || !name.contains(':'))
        && let Ok(port) = port.parse()
    {
        return (name.trim_matches(['[', ']']), Some(port));
    }
    (entry.trim_matches(['[', ']']), None)
}

/// A name covers itself and its subdomains. With a leading dot it covers only the subdomains.
fn covers(name: &str, host: &str) -> bool {
    if let Some(start) = name.strip_suffix('*') {
        return host.starts_with(start);
    }
    match name.trim_start_matches('*') {
        "" => false,
        suffix if suffix.starts_with('.') => host.ends_with(suffix),
        domain => host == domain || host.ends_with(&format!(".{domain}")),
    }
}

#[cfg(test)]
mod tests {
    use super::is_excepted;

    #[test]
    fn no_proxy_covers_subdomains_and_takes_a_port() {
        for (no_proxy, host, expected) in [
            ("example.com", "example.com", true),
            ("example.com", "git.example.com", true),
            ("example.com", "badexample.com", false),
            ("other, Example.COM ,", "GIT.example.com", true),
            (".example.com", "git.example.com", true),
            (".example.com", "example.com", false),
            ("*.example.com", "git.example.com", true),
            ("example.com:443", "git.example.com", true),
            ("example.com:8443", "git.example.com", false),
            ("10.*", "10.1.2.3", true),
            ("::1", "[::1]", true),
            ("[::1]:443", "[::1]", true),
            ("[::1]:80", "[::1]", false),
            ("*", "example.com", true),
            (",", "example.com.", false),
        ] {
            assert_eq!(is_excepted(host, 443, no_proxy), expected, "{no_proxy}");
        }
    }
}
