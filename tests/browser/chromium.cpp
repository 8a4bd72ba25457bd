#include "tests/browser/chromium.hpp"

#include <fcntl.h>
#include <poll.h>
#include <simdjson.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "ext/base/error.hpp"
#include "ext/base/text.hpp"

namespace latdb::testing {
namespace {

std::string js_string(std::string_view text) {
  std::string quoted;
  append_json_string(quoted, text);
  return quoted;
}

// The end to read and the end to write, clear of the numbers 3 and 4 that the browser expects.
std::array<Descriptor, 2> make_pipe() {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw Error("pipe: {}", std::strerror(errno));
  const auto raised = [](int end) {
    return Descriptor(fcntl(Descriptor(end).get(), F_DUPFD_CLOEXEC, 10));
  };
  return {raised(ends[0]), raised(ends[1])};
}

std::vector<std::string> command_line(const Sandbox& home) {
  std::vector<std::string> words{
      "env",
      "HOME=" + home.path(""),
      home.run("command -v chromium-browser").status == 0 ? "chromium-browser" : "chromium",
      "--headless",
      "--remote-debugging-pipe",
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
      "--user-data-dir=" + home.path("profile"),
      "about:blank"};
  // Chromium refuses to start as root with its sandbox on.
  if (geteuid() == 0) words.emplace_back("--no-sandbox");
  return words;
}

}  // namespace

Chromium::Chromium() {
  std::signal(SIGPIPE, SIG_IGN);
  {
    auto [commands_in, commands_out] = make_pipe();
    auto [replies_in, replies_out] = make_pipe();
    std::vector<std::string> words = command_line(home_);
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();

    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, 1, home_.path("log").c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&files, 1, 2);
    posix_spawn_file_actions_adddup2(&files, commands_in.get(), 3);
    posix_spawn_file_actions_adddup2(&files, replies_out.get(), 4);
    const int status = posix_spawnp(&process_, "env", &files, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&files);
    if (status != 0) throw Error("cannot start chromium: {}", std::strerror(status));
    commands_ = std::move(commands_out);
    replies_ = std::move(replies_in);
  }
  const std::string target =
      call("Target.createTarget", R"({"url":"about:blank"})", "/result/targetId");
  session_ =
      call("Target.attachToTarget", fmt::format(R"({{"targetId":"{}","flatten":true}})", target),
           "/result/sessionId");
  for (const char* method : {"Runtime.enable", "Log.enable", "Network.enable"}) call(method);
  call("Emulation.setFocusEmulationEnabled", R"({"enabled":true})");
}

// The browser ends when its pipe closes.
Chromium::~Chromium() {
  commands_ = Descriptor();
  for (int tenths = 0; waitpid(process_, nullptr, WNOHANG) == 0; ++tenths) {
    if (tenths == 100) kill(process_, SIGKILL);
    usleep(100'000);
  }
}

std::string Chromium::next_message() {
  while (unread_.find('\0') == std::string::npos) {
    std::array<char, 65536> buffer{};
    pollfd ready{replies_.get(), POLLIN, 0};
    const ssize_t size =
        poll(&ready, 1, 120'000) > 0 ? read(replies_.get(), buffer.data(), buffer.size()) : 0;
    if (size <= 0) throw Error("chromium does not answer; is it on PATH?\n{}", home_.read("log"));
    unread_.append(buffer.data(), static_cast<std::size_t>(size));
  }
  std::string message = unread_.substr(0, unread_.find('\0'));
  unread_.erase(0, message.size() + 1);
  return message;
}

std::string Chromium::call(std::string_view method, std::string_view parameters,
                           std::string_view wanted) {
  const std::string session = session_.empty() ? "" : R"(,"sessionId":)" + js_string(session_);
  commands_.write_fully(fmt::format(R"({{"id":{},"method":"{}","params":{}{}}}{})", ++last_id_,
                                    method, parameters, session, '\0'),
                        "the pipe to chromium, which has to be on PATH");
  for (simdjson::dom::parser parser;;) {
    const std::string text = next_message();
    const simdjson::dom::element message = parser.parse(text).value();
    const auto at = [&](std::string_view pointer) {
      std::string_view found;
      return message.at_pointer(pointer).get(found) == simdjson::SUCCESS ? found : "";
    };
    const std::string_view event = at("/method");
    if (event.empty()) {
      if (!at("/error/message").empty() || !at("/result/exceptionDetails/text").empty()) {
        throw Error("{} {} gave {}", method, parameters, text);
      }
      return wanted.empty() ? "" : std::string(at(wanted));
    }
    if (is_one_of(event,
                  {"Runtime.consoleAPICalled", "Runtime.exceptionThrown", "Log.entryAdded"}) ||
        (event == "Network.requestWillBeSent" && at("/params/request/url") != url_)) {
      complaints_ += text + '\n';
    }
  }
}

void Chromium::open(const std::string& path, int width, std::string_view color_scheme) {
  url_ = "file://" + path.substr(0, path.find('#'));
  complaints_.clear();
  call("Emulation.setDeviceMetricsOverride",
       fmt::format(R"({{"width":{},"height":{},"deviceScaleFactor":1,"mobile":false}})", width,
                   width < 700 ? 640 : 900));
  call("Emulation.setEmulatedMedia",
       fmt::format(R"({{"features":[{{"name":"prefers-color-scheme","value":"{}"}}]}})",
                   color_scheme));
  call("Page.navigate", fmt::format(R"({{"url":{}}})", js_string("file://" + path)));
  evaluate("document.readyState === 'complete' || new Promise(done => onload = done)");
  settle();
}

// Plots are measured in one frame and drawn in the next.
void Chromium::settle() {
  evaluate(
      "(async () => { for (let i = 0; i < 3; ++i) await new Promise(requestAnimationFrame) })()");
}

std::string Chromium::evaluate(std::string_view expression) {
  const std::string script = fmt::format(
      "(async (all) => String(await ({})))(selector => [...document.querySelectorAll(selector)])",
      expression);
  return call("Runtime.evaluate",
              fmt::format(R"({{"expression":{},"awaitPromise":true}})", js_string(script)),
              "/result/result/value");
}

void Chromium::perform(std::string_view expression) {
  evaluate(fmt::format("({}, new Promise(done => setTimeout(done, 100)))", expression));
  settle();
}

std::string Chromium::texts(std::string_view selector) {
  return evaluate(
      fmt::format("all({}).filter(e => e.checkVisibility()).map(e => e.textContent).join('|')",
                  js_string(selector)));
}

std::string Chromium::position_of(std::string_view element) {
  return evaluate(fmt::format(R"((e => {{
    e.scrollIntoView({{block: 'center'}});
    const box = e.getBoundingClientRect();
    return `"x":${{box.x + box.width / 2}},"y":${{box.y + box.height / 2}}`;
  }})({}))",
                              element));
}

void Chromium::mouse(std::string_view type, const std::string& position) {
  call("Input.dispatchMouseEvent",
       fmt::format(R"({{"type":"{}",{},"button":"{}","clickCount":1}})", type, position,
                   type == "mouseMoved" ? "none" : "left"));
}

void Chromium::hover(std::string_view element) { mouse("mouseMoved", position_of(element)); }

void Chromium::click(std::string_view element) {
  const std::string position = position_of(element);
  mouse("mousePressed", position);
  mouse("mouseReleased", position);
  settle();
}

void Chromium::tap(std::string_view element) {
  call("Input.dispatchTouchEvent",
       fmt::format(R"({{"type":"touchStart","touchPoints":[{{{}}}]}})", position_of(element)));
  call("Input.dispatchTouchEvent", R"({"type":"touchEnd","touchPoints":[]})");
  settle();
}

void Chromium::press(std::string_view key) {
  // The browser's own controls go by these codes.
  const std::string_view native = key == "Tab"       ? R"(,"windowsVirtualKeyCode":9)"
                                  : key == "Enter"   ? R"(,"windowsVirtualKeyCode":13,"text":"\r")"
                                  : key == "ArrowUp" ? R"(,"windowsVirtualKeyCode":38)"
                                  : key == "ArrowDown" ? R"(,"windowsVirtualKeyCode":40)"
                                                       : "";
  call("Input.dispatchKeyEvent", fmt::format(R"({{"type":"keyDown","key":"{}"{}}})", key, native));
  call("Input.dispatchKeyEvent", fmt::format(R"({{"type":"keyUp","key":"{}"}})", key));
  settle();
}

void Chromium::type(std::string_view text) {
  call("Input.insertText", fmt::format(R"({{"text":{}}})", js_string(text)));
}

}  // namespace latdb::testing
