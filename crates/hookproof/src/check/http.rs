//! Sending events to the server of an `http` handler, which happens only on loopback.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::time::Duration;

use hook_protocol::HookInput;
use ureq::http::Uri;

use crate::project::Hook;

const MAX_BODY_BYTES: u64 = 1 << 20;

/// A server on this machine, and how the harness would address it.
#[derive(Debug)]
pub(super) struct LocalServer {
    /// Its URL with each address that the host stands for. No name is ever looked up.
    urls: Vec<String>,
    headers: Vec<(String, String)>,
    timeout: Duration,
}

impl LocalServer {
    /// The server of `hook`, or why no event is sent to it.
    pub(super) fn of(hook: Hook<'_>, patience: Duration) -> Result<Self, String> {
        let (urls, host) = hook
            .config
            .url()
            .and_then(on_loopback)
            .ok_or("its URL is not plain HTTP on loopback, so nothing is sent")?;
        // The project chooses the port and the names, so our own environment stays out of this.
        let value_of = |name: &str| {
            hook.file.env.iter().rfind(|(set, _)| set == name).map(|(_, value)| value.clone())
        };
        if let Some(name) =
            hook.config.header_variables().into_iter().find(|name| value_of(name).is_none())
        {
            return Err(format!(
                "its request needs ${name}, which the settings' `env` does not give"
            ));
        }
        let mut headers = hook.config.headers(value_of);
        for (name, value) in [("content-type", "application/json"), ("host", &host)] {
            if !headers.iter().any(|(own, _)| own.eq_ignore_ascii_case(name)) {
                headers.push((name.to_owned(), value.to_owned()));
            }
        }
        Ok(Self {
            urls,
            headers,
            timeout: hook.config.handler.timeout.unwrap_or(patience).min(patience),
        })
    }

    fn post_to(&self, url: &str, event: &HookInput) -> Result<(u16, String), ureq::Error> {
        let config = ureq::Agent::config_builder()
            .proxy(None)
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(self.timeout));
        let mut request = config.build().new_agent().post(url);
        for (name, value) in &self.headers {
            request = request.header(name, value);
        }
        let mut reply = request.send(event.to_string())?;
        let body = reply
            .body_mut()
            .with_config()
            .limit(MAX_BODY_BYTES)
            .lossy_utf8(true)
            .read_to_string()?;
        Ok((reply.status().as_u16(), body))
    }
}

impl hook_check::Server for LocalServer {
    fn post(&self, event: &HookInput) -> Result<(u16, String), String> {
        for url in &self.urls {
            match self.post_to(url, event) {
                Ok(reply) => return Ok(reply),
                Err(ureq::Error::Timeout(_)) => {
                    return Err(format!("its server did not reply within {:?}", self.timeout));
                }
                Err(ureq::Error::Io(_) | ureq::Error::ConnectionFailed) => {}
                Err(_) => return Err("its server's reply could not be read".to_owned()),
            }
        }
        Err("its server does not answer; start it, and check again".to_owned())
    }
}

/// The URLs to try for `url`, and its host and port, if it is plain HTTP on loopback.
fn on_loopback(url: &str) -> Option<(Vec<String>, String)> {
    let uri: Uri = url.parse().ok()?;
    let (authority, host) = (uri.authority()?.as_str(), uri.host()?);
    if uri.scheme_str() != Some("http") || authority.contains('@') {
        return None;
    }
    let addresses: Vec<IpAddr> = if host.eq_ignore_ascii_case("localhost") {
        vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
    } else {
        vec![host.trim_matches(['[', ']']).parse().ok().filter(IpAddr::is_loopback)?]
    };
    let port = if authority == host { 80 } else { uri.port_u16()? };
    let path = uri.path_and_query().map_or("/", |path| path.as_str());
    let urls = addresses
        .into_iter()
        .map(|address| format!("http://{}{path}", SocketAddr::new(address, port)));
    Some((urls.collect(), authority.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::on_loopback;

    #[test]
    fn a_name_is_never_looked_up() {
        let (urls, host) = on_loopback("http://localhost:8080/a?b").unwrap();
        assert_eq!(urls, ["http://127.0.0.1:8080/a?b", "http://[::1]:8080/a?b"]);
        assert_eq!(host, "localhost:8080");
        assert_eq!(on_loopback("http://[::1]/").unwrap().0, ["http://[::1]:80/"]);
    }

    #[test]
    fn any_other_url_has_no_address() {
        for url in [
            "http://example.invalid/",
            "http://localhost.example.invalid/",
            "http://localhost@example.invalid/",
            "http://192.0.2.1/",
            "http://localhost:99999/",
            "https://localhost/",
        ] {
            assert_eq!(on_loopback(url), None, "{url}");
        }
    }
}
