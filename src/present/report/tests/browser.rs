//! Drives headless Chromium through its DevTools protocol, over a pipe.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

pub struct Browser {
    process: Child,
    replies: BufReader<ChildStdout>,
    session: Option<String>,
    calls: u64,
}

impl Browser {
    /// `folder` takes its profile.
    pub fn start(folder: &Path) -> Self {
        // Chromium reads the protocol from descriptor 3, and writes to 4.
        let mut process = Command::new("sh")
            .args([
                "-c",
                "exec chromium \"$@\" 3<&0 4>&1 </dev/null >/dev/null 2>&1",
                "sh",
            ])
            .args([
                "--headless",
                "--no-sandbox",
                "--disable-gpu",
                "--disable-dev-shm-usage",
            ])
            .args([
                "--disable-background-networking",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--no-proxy-server",
            ])
            // Back must then load the page anew, as it does once the cache has dropped it.
            .args([
                "--remote-debugging-pipe",
                "--disable-features=BackForwardCache",
            ])
            .arg(format!(
                "--user-data-dir={}",
                folder.join("profile").display()
            ))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let replies = BufReader::new(process.stdout.take().unwrap());
        let mut browser = Self {
            process,
            replies,
            session: None,
            calls: 0,
        };
        let target = browser.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attached = browser.call(
            "Target.attachToTarget",
            json!({ "targetId": target["targetId"], "flatten": true }),
        );
        browser.session = attached["sessionId"].as_str().map(String::from);
        browser.call("Page.enable", json!({}));
        browser
    }

    fn send(&mut self, method: &str, params: Value) {
        self.calls += 1;
        let mut message = json!({ "id": self.calls, "method": method, "params": params });
        if let Some(session) = &self.session {
            message["sessionId"] = json!(session);
        }
        write!(self.process.stdin.as_mut().unwrap(), "{message}\0").unwrap();
    }

    fn wait_for(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            let mut bytes = Vec::new();
            self.replies.read_until(0, &mut bytes).unwrap();
            bytes
                .pop()
                .expect("this test needs `chromium`, which scripts/test installs");
            let message: Value = serde_json::from_slice(&bytes).unwrap();
            assert!(message["error"].is_null(), "{message}");
            if is_wanted(&message) {
                return message;
            }
        }
    }

    pub fn call(&mut self, method: &str, params: Value) -> Value {
        self.send(method, params);
        let id = self.calls;
        self.wait_for(|message| message["id"] == id)["result"].take()
    }

    fn navigate(&mut self, method: &str, params: Value) {
        self.send(method, params);
        self.wait_for(|message| message["method"] == "Page.loadEventFired");
        self.run("await new Promise((done) => setTimeout(done, 100))");
    }

    pub fn open(&mut self, page: &Path) {
        self.navigate(
            "Page.navigate",
            json!({ "url": format!("file://{}", page.display()) }),
        );
    }

    pub fn go_back(&mut self) {
        let history = self.call("Page.getNavigationHistory", json!({}));
        let entry = &history["entries"][history["currentIndex"].as_u64().unwrap() as usize - 1];
        self.navigate(
            "Page.navigateToHistoryEntry",
            json!({ "entryId": entry["id"] }),
        );
    }

    /// Types over the text of an input, as a keyboard does.
    pub fn type_into(&mut self, selector: &str, text: &str) {
        self.run(&format!(
            "one('{selector}').focus(); one('{selector}').select()"
        ));
        self.call("Input.insertText", json!({ "text": text }));
    }

    /// What the body of an async function returns. It may use `one`, `all` and `slide`.
    pub fn run(&mut self, script: &str) -> Value {
        let expression = format!(
            "(async () => {{
               const one = (selector) => document.querySelector(selector);
               const all = (selector) => Array.from(document.querySelectorAll(selector));
               const slide = (selector, value) => {{
                 one(selector).value = value;
                 one(selector).dispatchEvent(new Event('input', {{ bubbles: true }}));
               }};
               {script}
             }})()"
        );
        let params =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut outcome = self.call("Runtime.evaluate", params);
        assert!(outcome["exceptionDetails"].is_null(), "{outcome}");
        outcome["result"]["value"].take()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // It quits, with its helper processes, when the pipe closes.
        drop(self.process.stdin.take());
        self.process.wait().unwrap();
    }
}
