#include "src/page/page.hpp"

#include <fmt/format.h>

#include "src/system/embedded.hpp"

namespace latdb {

std::span<const EmbeddedFile> page_files();

namespace {

// The policy's name for a file: its hash in base 64, where two digits stand for three hexadecimal.
std::string policy_source(const EmbeddedFile& file) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const std::string hex = std::string(file.sha256) + "00";
  std::string hash;
  for (std::size_t i = 0; i < hex.size(); i += 3) {
    const unsigned long bits = std::stoul(hex.substr(i, 3), nullptr, 16);
    hash += {digits[bits / 64], digits[bits % 64]};
  }
  hash.back() = '=';
  return fmt::format(" 'sha256-{}'", hash);
}

struct Inlined {
  std::string elements;
  std::string sources;
};

Inlined inline_files(std::string_view extension, std::string_view tag) {
  Inlined inlined;
  for (const EmbeddedFile& file : page_files()) {
    if (!file.path.ends_with(extension)) continue;
    inlined.elements += fmt::format("<{0}>{1}</{0}>\n", tag, file.text);
    inlined.sources += policy_source(file);
  }
  return inlined;
}

// Without a "<", nothing in a script element can end it or open a comment.
std::string without_markup(std::string_view json) {
  std::string text;
  for (const char c : json) c == '<' ? text += "\\u003c" : text += c;
  return text;
}

}  // namespace

void write_page(Output& out, const JsonText& data) {
  const Inlined styles = inline_files(".css", "style");
  const Inlined scripts = inline_files(".js", "script");
  out.write(fmt::format(
      R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'; img-src data:; style-src{}; script-src{}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>latdb</title>
<link rel="icon" href="data:,">
{}{}</head>
<body>
<p>This report is drawn by its own scripts. If it does not appear, save the file and open it from disk.</p>
<script type="application/json" id="data">{}</script>
</body>
</html>
)",
      styles.sources, scripts.sources, styles.elements, scripts.elements,
      without_markup(data.text())));
}

}  // namespace latdb
