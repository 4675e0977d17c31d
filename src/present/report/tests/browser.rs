//! Headless Chromium, driven by `chromedriver`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

const FLAGS: [&str; 8] = [
    "--headless",
    "--no-sandbox",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--remote-debugging-pipe",
    // Back must then load the page anew, as it does once the cache has dropped it.
    "--disable-features=BackForwardCache",
];

pub struct Browser {
    driver: Child,
    session_url: String,
}

impl Browser {
    /// `folder` takes its profile.
    pub fn start(folder: &Path) -> Self {
        let mut driver = Command::new("chromedriver")
            .arg("--port=0")
            .stdout(Stdio::piped())
            .spawn()
            .expect("this test needs `chromedriver`, which scripts/test installs");
        let port = BufReader::new(driver.stdout.as_mut().unwrap())
            .lines()
            .find_map(|line| {
                let line = line.unwrap();
                let (_, port) = line.split_once("successfully on port ")?;
                port.trim_end_matches('.').parse::<u16>().ok()
            });
        let session_url = format!("http://127.0.0.1:{}/session", port.unwrap());
        let mut browser = Self {
            driver,
            session_url,
        };
        let profile = format!("--user-data-dir={}", folder.join("profile").display());
        let flags = [&FLAGS[..], &[&profile]].concat();
        let wanted = json!({ "alwaysMatch": { "goog:chromeOptions": { "args": flags } } });
        let session = browser.post("", json!({ "capabilities": wanted }));
        browser.session_url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn post(&mut self, command: &str, body: Value) -> Value {
        let request = minreq::post(format!("{}{command}", self.session_url));
        let reply = request.with_json(&body).unwrap().send().unwrap();
        assert_eq!(reply.status_code, 200, "{:?}", reply.as_str());
        reply.json::<Value>().unwrap()["value"].take()
    }

    /// A command of Chromium's DevTools, for what WebDriver has none.
    pub fn call(&mut self, method: &str, params: Value) {
        self.post(
            "/goog/cdp/execute",
            json!({ "cmd": method, "params": params }),
        );
    }

    fn navigate(&mut self, command: &str, body: Value) {
        self.post(command, body);
        // The figures read their sliders only after the page has loaded.
        self.run("await new Promise((done) => setTimeout(done, 100))");
    }

    pub fn open(&mut self, page: &Path) {
        let url = format!("file://{}", page.display());
        self.navigate("/url", json!({ "url": url }));
    }

    pub fn go_back(&mut self) {
        self.navigate("/back", json!({}));
    }

    /// Types over the text of an input, as a keyboard does.
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.run(&format!(
            "one('{selector}').focus(); one('{selector}').select()"
        ));
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// Presses a key that WebDriver knows by this character.
    pub fn press(&mut self, key: char) {
        let steps = ["keyDown", "keyUp"].map(|step| json!({ "type": step, "value": key }));
        self.post(
            "/actions",
            json!({ "actions": [{ "type": "key", "id": "keys", "actions": steps }] }),
        );
    }

    /// What the body of an async function returns. It may use `one`, `all` and `slide`.
    pub fn run(&mut self, body: &str) -> Value {
        let script = format!(
            "const one = (selector) => document.querySelector(selector);
             const all = (selector) => Array.from(document.querySelectorAll(selector));
             const slide = (selector, value) => {{
               one(selector).value = value;
               one(selector).dispatchEvent(new Event('input', {{ bubbles: true }}));
             }};
             return (async () => {{ {body} }})()"
        );
        self.post("/execute/sync", json!({ "script": script, "args": [] }))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Chromium quits, with its helper processes, when the session ends.
        minreq::delete(&self.session_url).send().ok();
        self.driver.kill().unwrap();
        self.driver.wait().unwrap();
    }
}
