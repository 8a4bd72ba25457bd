#include "src/transfer/cluster/link/http.hpp"

#include <curl/curl.h>
#include <dlfcn.h>

#include <array>
#include <chrono>
#include <cstdlib>

#include "ext/base/text.hpp"
#include "src/system/stop_signal.hpp"

namespace latdb::cluster {
namespace {

// The system's libcurl brings dozens of libraries with it, so it is loaded only for a cluster.
class Curl {
#ifdef CURL_STATICLIB
#define LATDB_FROM_CURL(name) decltype(&curl_##name) name = curl_##name
#else
  static void* open_library() {
    void* const library = dlopen("libcurl.so.4", RTLD_LAZY);
    if (library == nullptr) throw Error("a cluster needs libcurl: {}", dlerror());
    return library;
  }

  void* library_ = open_library();

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is the name that is declared.
#define LATDB_FROM_CURL(name) \
  decltype(&curl_##name) name = reinterpret_cast<decltype(name)>(dlsym(library_, "curl_" #name))
// NOLINTEND(bugprone-macro-parentheses)
#endif

 public:
  LATDB_FROM_CURL(global_init);
  LATDB_FROM_CURL(easy_init);
  LATDB_FROM_CURL(easy_cleanup);
  LATDB_FROM_CURL(easy_setopt);
  LATDB_FROM_CURL(easy_perform);
  LATDB_FROM_CURL(easy_getinfo);
  LATDB_FROM_CURL(easy_strerror);
  LATDB_FROM_CURL(easy_escape);
  LATDB_FROM_CURL(free);

  Curl() { global_init(CURL_GLOBAL_DEFAULT); }
};

const Curl& curl() {
  static const Curl loaded;
  return loaded;
}

// What the callbacks of one request share. No exception may pass through libcurl.
struct Transfer {
  using Clock = std::chrono::steady_clock;

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    return transfer.guarded([&] { transfer.take({bytes, size}); }) ? size : 0;
  }

  static int watch(void* self, curl_off_t, curl_off_t received, curl_off_t, curl_off_t sent) {
    auto& transfer = *static_cast<Transfer*>(self);
    return transfer.guarded([&] { transfer.note_progress(received + sent); }) ? 0 : 1;
  }

  void note_progress(curl_off_t bytes) {
    stop_if_asked();
    if (bytes == moved_bytes) {
      if (std::chrono::duration<double>(Clock::now() - last_move).count() < request.patience_s)
        return;
      if (!request.is_still_working || !request.is_still_working())
        throw HttpFailure(HttpFailure::Kind::silence, "the request timed out");
    }
    moved_bytes = bytes;
    last_move = Clock::now();
  }

  bool guarded(const std::function<void()>& work) {
    try {
      if (!failure) work();
    } catch (...) {
      failure = std::current_exception();
    }
    return !failure;
  }

  const Http::Request& request;
  const std::function<void(std::string_view)>& take;
  curl_off_t moved_bytes = 0;
  Clock::time_point last_move = Clock::now();
  std::exception_ptr failure{};
};

}  // namespace

Http::Http(Credentials credentials)
    : credentials_(std::move(credentials)), handle_(curl().easy_init(), curl().easy_cleanup) {
  if (!handle_) throw Error("libcurl could not start");
}

long Http::post(const Request& request, const std::function<void(std::string_view)>& take) {
  const auto set = [&](CURLoption option, auto value) {
    curl().easy_setopt(handle_.get(), option, value);
  };
  // Without this, libcurl waits a second before a large body for a go-ahead that may never come.
  std::string no_expect = "Expect:";
  curl_slist headers{no_expect.data(), nullptr};
  std::array<char, CURL_ERROR_SIZE> cause{};
  Transfer transfer{request, take};
  set(CURLOPT_URL, request.url.c_str());
  set(CURLOPT_POSTFIELDS, request.body.empty() ? "" : request.body.data());
  set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request.body.size()));
  set(CURLOPT_HTTPHEADER, &headers);
  set(CURLOPT_USERNAME, credentials_.user.c_str());
  set(CURLOPT_PASSWORD, credentials_.password.c_str());
  set(CURLOPT_NOSIGNAL, 1L);
  set(CURLOPT_BUFFERSIZE, 256L << 10);
  set(CURLOPT_ERRORBUFFER, cause.data());
  set(CURLOPT_WRITEFUNCTION, Transfer::receive);
  set(CURLOPT_WRITEDATA, &transfer);
  set(CURLOPT_XFERINFOFUNCTION, Transfer::watch);
  set(CURLOPT_XFERINFODATA, &transfer);
  set(CURLOPT_NOPROGRESS, 0L);
  set(CURLOPT_NOPROXY, request.is_direct ? "*" : nullptr);
  if (const char* const file = std::getenv("SSL_CERT_FILE"); file != nullptr && *file != '\0') {
    set(CURLOPT_CAINFO, file);
    set(CURLOPT_CAPATH, nullptr);  // Or the system's folder of certificates would still count.
  }
  const CURLcode result = curl().easy_perform(handle_.get());
  set(CURLOPT_NOPROGRESS, 1L);
  set(CURLOPT_ERRORBUFFER, nullptr);
  if (transfer.failure) std::rethrow_exception(transfer.failure);
  if (result != CURLE_OK) {
    const bool is_trust =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    throw HttpFailure(is_trust ? HttpFailure::Kind::certificate : HttpFailure::Kind::connection,
                      trim(cause[0] != '\0' ? cause.data() : curl().easy_strerror(result)));
  }
  long status = 0;
  curl().easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &status);
  return status;
}

std::string Http::escaped(std::string_view text) const {
  const std::unique_ptr<char, void (*)(void*)> made(
      curl().easy_escape(handle_.get(), text.data(), static_cast<int>(text.size())), curl().free);
  if (!made) throw std::bad_alloc();
  return made.get();
}

}  // namespace latdb::cluster
