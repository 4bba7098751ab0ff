use hermes_net::may_redirect;
use url::Url;

#[test]
fn a_redirect_from_the_network_reaches_this_machine_by_no_spelling() {
    let url = |host: &str| Url::parse(&format!("https://{host}/mcp")).unwrap();
    for host in ["localhost", "localhost.", "0.0.0.0", "[::1]", "[::ffff:127.0.0.1]"] {
        assert!(!may_redirect(&url("mcp.example"), &url(host)), "{host}");
        assert!(may_redirect(&url(host), &url("127.0.0.1")), "{host}");
    }
    assert!(may_redirect(&url("mcp.example"), &url("localhost.example")));
}
