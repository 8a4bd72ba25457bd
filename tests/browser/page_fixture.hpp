#pragma once

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/browser/chromium.hpp"

namespace latdb::testing {

// A sandbox and the one browser that all tests share. Any complaint of the page fails the test.
struct Page : Sandbox {
  Page() = default;
  ~Page() { CHECK(tab.complaints() == ""); }

  // Runs `latdb html` with the arguments, and opens the result.
  void show(std::string_view arguments, int width = 1280, std::string_view scheme = "light") const {
    ok(fmt::format("latdb html {} -o page.html", arguments));
    tab.open(path("page.html"), width, scheme);
  }

  void ingest_examples() const {
    ok("latdb ingest $ROOT/examples/run.log $ROOT/examples/next.log");
  }

  // The cells of a column in the table of series or of methods.
  std::string column(std::string_view id) const {
    return tab.texts(fmt::format("td[data-column={}]", id));
  }

  // What a plot says after these keys.
  std::string read_plot(std::string_view kind, std::initializer_list<std::string_view> keys) const {
    tab.evaluate(fmt::format("all('[data-plot={}] .plot')[0].focus()", kind));
    for (const std::string_view key : keys) tab.press(key);
    return tab.texts(fmt::format("[data-plot={}] .tooltip b", kind));
  }

  // Whether all of an element is on the screen, and neither covered nor cut off by a frame.
  bool is_in_view(std::string_view element) const {
    return tab.evaluate(fmt::format(R"((e => {{
      const box = e.getBoundingClientRect();
      return [box.top + 3, box.bottom - 3].every(y => e.contains(document.elementFromPoint(box.left + 20, y)));
    }})({}))",
                                    element)) == "true";
  }

  // Nothing is drawn outside its plot or at no place, and no text is a missing value.
  void check_drawing() const {
    CHECK(tab.evaluate("/NaN|Infinity|undefined|null/.test(document.body.outerHTML)") == "false");
    CHECK(tab.evaluate(R"(all('.plot').filter(plot => {
      const frame = plot.getBoundingClientRect();
      const marks = [...plot.querySelectorAll('.line:not([d=""]), .dot, .cells')]
        .map(mark => mark.getBoundingClientRect());
      return !plot.querySelector('text.x') || !plot.querySelector('text.y') ||
        !marks.some(box => box.width > 0) || marks.some(box => box.left < frame.left ||
          box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom);
    }).map(plot => plot.parentNode.dataset.plot))") == "");
  }

  static Chromium& shared_browser() {
    static Chromium browser;
    return browser;
  }

  Chromium& tab = shared_browser();
};

}  // namespace latdb::testing
