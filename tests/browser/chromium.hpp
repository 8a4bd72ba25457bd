#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "src/system/descriptor.hpp"
#include "tests/support/sandbox.hpp"

namespace latdb::testing {

// One tab of the `chromium` on PATH, driven over the DevTools protocol on a pair of pipes.
// Whatever goes wrong with the browser itself throws.
class Chromium {
 public:
  Chromium();
  ~Chromium();
  Chromium(const Chromium&) = delete;
  Chromium& operator=(const Chromium&) = delete;

  // Loads a file, and returns once it is drawn. A narrow window is also as short as a phone's.
  void open(const std::string& path, int width = 1280, std::string_view color_scheme = "light");
  // The value of a JavaScript expression, as text. It may use `all(selector)`.
  std::string evaluate(std::string_view expression);
  // The text of each visible element that matches, with "|" between them.
  std::string texts(std::string_view selector);

  // For an expression that changes the page. Returns once that is drawn.
  void perform(std::string_view expression);

  // Real input events. The pointer goes to the middle of an element that an expression gives.
  void hover(std::string_view element);
  void click(std::string_view element);
  void tap(std::string_view element);
  void press(std::string_view key);
  void type(std::string_view text);

  // Console output, uncaught errors, policy violations and requests, since the page was opened.
  const std::string& complaints() const { return complaints_; }

 private:
  // Returns the text at the JSON pointer `wanted` in the reply, if one is named.
  std::string call(std::string_view method, std::string_view parameters = "{}",
                   std::string_view wanted = {});
  std::string next_message();
  void mouse(std::string_view type, const std::string& position);
  std::string position_of(std::string_view element);
  void settle();

  Sandbox home_;
  pid_t process_ = -1;
  Descriptor commands_;
  Descriptor replies_;
  std::string unread_;
  std::string session_;
  std::string url_;
  std::string complaints_;
  int last_id_ = 0;
};

}  // namespace latdb::testing
