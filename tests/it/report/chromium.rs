//! Headless Chromium, driven over a pipe by its DevTools protocol.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

const FLAGS: &str = "--headless --remote-debugging-pipe --disable-gpu --disable-quic \
    --no-first-run --disable-background-networking --disable-component-update --disable-sync \
    --disable-dev-shm-usage --window-size=1280,1000";
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Chromium {
    process: Child,
    messages: Receiver<Value>,
    sent: u64,
    session: Option<Value>,
    /// Of the page that is open.
    url: String,
    complaints: Vec<String>,
    profile: TempDir,
}

impl Chromium {
    /// `None`, with a message, if there is none on the `PATH` and `WAYBENCH_CHROMIUM` names none.
    pub fn start() -> Option<Self> {
        let Some(program) = program() else {
            // Not `eprintln!`, which the test runner hides.
            writeln!(std::io::stderr(), "skipped: there is no chromium; see docs/report.md").ok();
            return None;
        };
        let profile = TempDir::new().unwrap();
        // It reads descriptor 3 and writes 4, and as root it starts only without its sandbox.
        let script = r#"[ "$(id -u)" != 0 ] || set -- "$@" --no-sandbox
            exec "$0" "$@" 3<&0 4>&1 </dev/null >"$LOG" 2>&1"#;
        let mut command = Command::new("sh");
        command.args(["-c", script]).arg(program).args(FLAGS.split_whitespace());
        command.arg(format!("--user-data-dir={}", profile.path().display()));
        command.arg("--host-resolver-rules=MAP * ~NOTFOUND").env("LOG", profile.path().join("log"));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();

        let (output, (sender, messages)) = (process.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            let mut messages = BufReader::new(output).split(0).map_while(Result::ok);
            messages.try_for_each(|bytes| sender.send(serde_json::from_slice(&bytes).unwrap()))
        });
        let (url, complaints) = Default::default();
        let mut this = Self { process, messages, sent: 0, session: None, url, complaints, profile };
        let target = this.call("Target.createTarget", json!({ "url": "about:blank" }));
        let attach = json!({ "targetId": target["targetId"], "flatten": true });
        this.session = Some(this.call("Target.attachToTarget", attach)["sessionId"].take());
        for domain in ["Page", "Runtime", "Log", "Network"] {
            this.call(&format!("{domain}.enable"), json!({}));
        }
        Some(this)
    }

    pub fn open(&mut self, file: &Path) {
        self.url = format!("file://{}", file.display());
        self.send("Page.navigate", json!({ "url": self.url }));
        while self.receive()["method"] != "Page.loadEventFired" {}
    }

    /// The value of an expression, once what was done before has been drawn. `$` and `$$` select.
    #[track_caller]
    pub fn value(&mut self, expression: &str) -> Value {
        let expression = format!(
            "(async () => {{
                const $ = (what) => document.querySelector(what);
                const $$ = (what) => [...document.querySelectorAll(what)];
                for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
                return {expression};
            }})()"
        );
        let request =
            json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let mut reply = self.call("Runtime.evaluate", request);
        assert!(reply["exceptionDetails"].is_null(), "{reply}\n{:?}", self.complaints);
        reply["result"]["value"].take()
    }

    #[track_caller]
    pub fn text(&mut self, selector: &str) -> String {
        self.value(&format!("$({selector:?}).innerText")).as_str().unwrap().into()
    }

    /// With the mouse, in its middle.
    #[track_caller]
    pub fn click(&mut self, selector: &str) {
        self.click_at(selector, [0.5, 0.5], 1);
    }

    /// `x` and `y` are shares of its width and height.
    #[track_caller]
    pub fn double_click(&mut self, selector: &str, [x, y]: [f64; 2]) {
        self.click_at(selector, [x, y], 2);
    }

    #[track_caller]
    fn click_at(&mut self, selector: &str, [across, down]: [f64; 2], times: u32) {
        self.value(&format!("$({selector:?}).scrollIntoView({{ block: 'center' }})"));
        let at = self.value(&format!(
            "(({{ x, y, width, height }}) => [x + width * {across}, y + height * {down}])\
             ($({selector:?}).getBoundingClientRect())"
        ));
        for count in 1..=times {
            for kind in ["mousePressed", "mouseReleased"] {
                let event = json!({
                    "type": kind, "x": at[0], "y": at[1], "button": "left", "clickCount": count,
                });
                self.call("Input.dispatchMouseEvent", event);
            }
        }
    }

    /// Replaces the text in a box, and presses Enter.
    #[track_caller]
    pub fn type_in(&mut self, selector: &str, text: &str) {
        self.value(&format!("($({selector:?}).focus(), $({selector:?}).select())"));
        self.call("Input.insertText", json!({ "text": text }));
        let enter =
            json!({ "type": "keyDown", "key": "Enter", "text": "\r", "windowsVirtualKeyCode": 13 });
        self.call("Input.dispatchKeyEvent", enter);
    }

    pub fn resize(&mut self, width: u32, height: u32) {
        let size =
            json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// With the focus on `selector`.
    #[track_caller]
    pub fn press(&mut self, selector: &str, key: &str) {
        self.value(&format!("$({selector:?}).focus()"));
        for kind in ["keyDown", "keyUp"] {
            self.call("Input.dispatchKeyEvent", json!({ "type": kind, "key": key }));
        }
    }

    /// Every error, console message and request for anything but the page, since the last call.
    pub fn complaints(&mut self) -> Vec<String> {
        self.value("0");
        std::mem::take(&mut self.complaints)
    }

    fn call(&mut self, method: &str, parameters: Value) -> Value {
        self.send(method, parameters);
        loop {
            let mut message = self.receive();
            if message["id"] == self.sent {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
        }
    }

    fn send(&mut self, method: &str, parameters: Value) {
        self.sent += 1;
        let mut message = json!({ "id": self.sent, "method": method, "params": parameters });
        self.session.iter().for_each(|session| message["sessionId"] = session.clone());
        // If it has died, `receive` says why.
        write!(self.process.stdin.as_ref().unwrap(), "{message}\0").ok();
    }

    fn receive(&mut self) -> Value {
        let message = self.messages.recv_timeout(PATIENCE).unwrap_or_else(|error| {
            let log = std::fs::read_to_string(self.profile.path().join("log"));
            panic!("Chromium does not answer: {error}\n{}", log.unwrap_or_default())
        });
        let url = message["params"]["request"]["url"].as_str().unwrap_or_default();
        let is_complaint = match message["method"].as_str().unwrap_or_default() {
            "Runtime.exceptionThrown" | "Runtime.consoleAPICalled" => true,
            "Log.entryAdded" => message["params"]["entry"]["level"] == "error",
            "Network.requestWillBeSent" => url != self.url && !url.starts_with("data:"),
            _ => false,
        };
        self.complaints.extend(is_complaint.then(|| message.to_string()));
        message
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        // It leaves by itself, with all its processes, once the pipe closes.
        drop(self.process.stdin.take());
        while self.messages.recv_timeout(Duration::from_secs(10)).is_ok() {}
        self.process.kill().and_then(|()| self.process.wait()).ok();
    }
}

fn program() -> Option<PathBuf> {
    let named = std::env::var_os("WAYBENCH_CHROMIUM").filter(|name| !name.is_empty());
    named.map(PathBuf::from).or_else(|| {
        let path = std::env::var_os("PATH")?;
        std::env::split_paths(&path).map(|folder| folder.join("chromium")).find(|it| it.is_file())
    })
}
