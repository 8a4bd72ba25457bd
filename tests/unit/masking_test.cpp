#include "ext/secrets/masking.hpp"

#include <doctest/doctest.h>
#include <rapidcheck.h>
#include <simdjson.h>

#include "ext/base/text.hpp"

namespace latdb {
namespace {

using Rewritings = std::initializer_list<std::pair<std::string, std::string>>;

std::string as_stored(std::string_view text, std::string_view field = "") {
  const Secrecy secrecy = secrecy_of(field);
  return secrecy == Secrecy::none && !may_hold_credential(text)
             ? std::string(text)
             : without_credentials(text, secrecy);
}

}  // namespace

TEST_CASE("a credential's field is known in any spelling") {
  for (const std::string name : {"authorization",
                                 "Proxy-Authorization",
                                 "HTTP_AUTHORIZATION",
                                 "headers.Cookie",
                                 "set-cookie",
                                 "cookies",
                                 "password",
                                 "PGPASSWORD",
                                 "db.passwd",
                                 "password2",
                                 "password#2",
                                 "password_hash",
                                 "client_secret",
                                 "clientSecret",
                                 "AWS_SECRET_ACCESS_KEY",
                                 "X-Api-Key",
                                 "apiKey",
                                 "APIKey",
                                 "apikey",
                                 "private_key",
                                 "access_token",
                                 "accessToken",
                                 "id_token",
                                 "X-CSRF-Token",
                                 "X-Amz-Security-Token",
                                 "credentials",
                                 "authorization.value"}) {
    CAPTURE(name);
    CHECK(as_stored("letmein", name) == "***");
    CHECK(as_stored("483920", name) == "***");
  }
  for (const std::string name : {"token", "HF_TOKEN", "auth", "cookies.sid", "api_keys"})
    CHECK_MESSAGE(as_stored("hf_Zx81", name) == "***", name);
  for (const std::string name : {"key", "openai_key", "signature", "cookie_sid"})
    CHECK_MESSAGE(as_stored("sk-9f86d081884c7d659a2f", name) == "***", name);
}

TEST_CASE("measurements, settings and data are no credentials") {
  for (const std::string name :
       {"tokens",       "max_tokens",  "prompt_tokens", "output_tokens", "time_to_first_token",
        "ms_per_token", "token_count", "token_ids",     "tokenizer",     "inter_token_latency",
        "eos_token",    "cache_key",   "cacheKey",      "partition_key", "idempotency_key",
        "key_size",     "keys",        "keyword",       "author",        "auth_ms",
        "session_id",   "request_id",  "passed"}) {
    CAPTURE(name);
    for (const std::string value : {"4096", "12.5", "9f86d081884c7d659a2f"})
      CHECK(as_stored(value, name) == value);
  }
  for (const auto& [name, value] : Rewritings{{"token", "128000"},
                                              {"token", "The"},
                                              {"token", " OpenAI"},
                                              {"token", "<|endoftext|>"},
                                              {"token", "identifier"},
                                              {"token.logprob", "-0.25"},
                                              {"key", "user:17"},
                                              {"key", "user6284781860667377211"},
                                              {"key", "aes256"},
                                              {"key", "photos/2026/img_001.jpg"},
                                              {"auth", "oauth2"},
                                              {"auth", "mTLS"},
                                              {"pass", "LoopVectorizePass"},
                                              {"has_cookie", "true"},
                                              {"cookies", "3"},
                                              {"authorization", "12.5ms"},
                                              {"timings.authorization", "1250"},
                                              {"password_length", "1024"},
                                              {"secret_name", "db-main"},
                                              {"password", "-"}})
    CHECK(as_stored(value, name) == value);
}

TEST_CASE("credentials are masked within text, and the rest of it stays") {
  for (const auto& [text, stored] : Rewritings{
           {"/a?page=2&access_token=abc&x=1", "/a?page=2&access_token=***&x=1"},
           {"/a?token=abc#top", "/a?token=***#top"},
           {"https://h/cb#id_token=abc&state=1", "https://h/cb#id_token=***&state=1"},
           {"/a?api%5Fkey=abc&user%5Bpassword%5D=x", "/a?api%5Fkey=***&user%5Bpassword%5D=***"},
           {"/a?next=%2Fb%3Ftoken%3Dabc&x=1", "/a?next=%2Fb%3Ftoken%3D***&x=1"},
           {"/a?key=AIzaSy12&X-Amz-Signature=0af31b", "/a?key=***&X-Amz-Signature=***"},
           {"/a?%74oken=abc", "/a?%74oken=***"},
           {"pwd=a", "pwd=***"},
           {"CREATE USER u IDENTIFIED BY 'x'", "CREATE USER u IDENTIFIED BY ?"},
           {"/a;jsessionid=0AF3", "/a;jsessionid=***"},
           {"postgres://app:p@ss@db:5432/x", "postgres://app:***@db:5432/x"},
           {"postgres://app:a/b+c=@db/x", "postgres://app:***@db/x"},
           {"redis://:pw@h", "redis://:***@h"},
           {"dsn app:pw@tcp(db:3306)/x", "dsn app:***@tcp(db:3306)/x"},
           {"curl --user me:pw x", "curl --user me:*** x"},
           {"DB_PASS=letmein run", "DB_PASS=*** run"},
           {"/login?user=a&pass=abc", "/login?user=a&pass=***"},
           {R"({\x22user\x22:\x22\xC3\x22,\x22password\x22:\x22a\x5C\x22b\x22})",
            R"({"user":"\xC3","password":"***"})"},
           {R"({\"pwd\":\"a\\\"b\"})", R"({"pwd":"***"})"},
           {"/a?b=%7B%22pwd%22%3A%22x%22%7D", R"(/a?b={"pwd":"***"})"},
           {"{&quot;pwd&quot;:&quot;x&quot;}", R"({"pwd":"***"})"},
           {R"(Parameters: {"u"=>{"password"=>"x", "n" => "b"}})",
            R"(Parameters: {"u"=>{"password"=>"***", "n" => "b"}})"},
           {"<a><password>x</password></a>", "<a><password>***</password></a>"},
           {R"(<w:Password Type="t">x y</w:Password>)", R"(<w:Password Type="t">***</w:Password>)"},
           {R"(Config { password: Some("x") })", R"(Config { password: Some("***") })"},
           {"https://9f86d081884c7d659a2f:x-oauth-basic@h/", "https://***@h/"},
           {R"({:password=>"x"})", R"({:password=>"***"})"},
           {"curl -su me:pw x; curl -ume:pw x", "curl -su me:*** x; curl -ume:*** x"},
           {"password:\tx", "password:\t***"},
           {"h=[('x-api-key', 'Zq7xK9'), (b'authorization', b'Basic dTpw'), ('a', 'b')]",
            "h=[('x-api-key', '***'), (b'authorization', b'***'), ('a', 'b')]"},
           {R"([["password_digest", "Zq7xK9"]])", R"([["password_digest", "***"]])"},
           {"Array ( [password] => x )", "Array ( [password] => *** )"},
           {R"(<add key="Password" value="x"/>)", R"(<add key="Password" value="***"/>)"},
           {"redis-benchmark -a pw -n 9", "redis-benchmark -a *** -n 9"},
           {"sshpass -p pw ssh -p 2222 h", "sshpass -p *** ssh -p 2222 h"},
           {"docker login -p pw", "docker login -p ***"},
           {"jdbc:oracle:thin:me/pw@db:1521:x", "jdbc:oracle:thin:me/***@db:1521:x"},
           {"Server=a;Password=b c", "Server=a;Password=*** c"},
           {"Server=a;Password=b;Db=c", "Server=a;Password=***;Db=c"},
           {"curl -H 'Authorization: Basic dTpw' -s x", "curl -H 'Authorization: ***' -s x"},
           {"curl -H \"Cookie: a=1; b=2\" -u me:pw x", "curl -H \"Cookie: ***\" -u me:*** x"},
           {"curl -H X-Api-Key:abc x", "curl -H X-Api-Key:*** x"},
           {"API_KEY=abc run --password 'a b' -n 5", "API_KEY=*** run --password '***' -n 5"},
           {"mysql -uroot -pabc shop", "mysql -uroot -p*** shop"},
           {"sent Bearer abc.DEF1", "sent Bearer ***"},
           {"{'password': 'a b', 'n': 1}", "{'password': '***', 'n': 1}"},
           {R"(-d '{"sql":"select 1 where 2","pwd":"x"}')",
            R"(-d '{"sql":"select 1 where 2","pwd":"***"}')"},
           {R"([{"name":"Cookie","value":"a"},{"name":"Accept","value":"b"}])",
            R"([{"name":"Cookie","value":"***"},{"name":"Accept","value":"b"}])"},
           {R"([{"value":"a","name":"Cookie"}])", R"([{"value":"***","name":"Cookie"}])"},
           {R"([{"key":"password","value":{"intValue":12345}}])",
            R"([{"key":"password","value":{"intValue":"***"}}])"},
           {R"(["--api-key","abc","/a?b=1\u0026pwd=c"])",
            R"(["--api-key","***","/a?b=1&pwd=***"])"},
           {R"([{"body":"{\"pwd\":\"x\"}"}])", R"([{"body":"{\"pwd\":\"***\"}"}])"},
           {"ALTER USER u PASSWORD 'x'", "ALTER USER u PASSWORD ?"},
           {"INSERT INTO u (id, password) VALUES (1, 'x')",
            "INSERT INTO u (id, password) VALUES (?)"}}) {
    CHECK(as_stored(text) == stored);
    CHECK(as_stored(stored) == stored);
  }
}

TEST_CASE("the names of benchmarks are stored and published as they are") {
  for (const std::string name : {"BM_Hash/key:16",
                                 "BenchmarkGet/key=small/size=1024",
                                 "BenchmarkLex/token=ident-8",
                                 "BenchmarkX/n#01/size=10",
                                 "test_login[auth=oauth2]",
                                 "Auth::Secret::get",
                                 "auth:login",
                                 "docker run -p3306:3306 mysql",
                                 "mysql db < a && cp -pr a b",
                                 "psql --no-password db",
                                 "fields('token', 'name')",
                                 "http://h:8080/users/@me",
                                 "BM_Get<Key,Token>",
                                 "opt/pass=InstCombine",
                                 "GET /s/%22key%22",
                                 "serve --max-tokens 4096 --key-size 2048 -p 8080",
                                 "docker run -u 1000:1000 x",
                                 "login/use_password=false/n=1000",
                                 "insert 1000 rows",
                                 "select from list 10",
                                 "update user's profile 2",
                                 "DELETE /items/7",
                                 "SET key 100",
                                 "GET /password/reset",
                                 "UPDATE t SET password=?,n=NOW() WHERE a.token = b.token",
                                 R"(SELECT "a"."b" FROM "a")"}) {
    CHECK(as_stored(name) == name);
    CHECK(masked_value(name) == name);
    CHECK(masked_sentence(name) == name);
  }
}

TEST_CASE("what is published also loses the values of queries and the literals of statements") {
  for (const auto& [text, shown] :
       Rewritings{{"GET /s?q=it's&ids[]=7&e= ok", "GET /s?q=***&ids[]=***&e= ok"},
                  {"select * from t where a = 'x' limit 5", "select * from t where a = ? limit ?"},
                  {"/* c */ SELECT a FROM t LIMIT 5", "/* c */ SELECT a FROM t LIMIT ?"},
                  {R"(UPDATE t SET a = "x", b = 'y\'z')", "UPDATE t SET a = ?, b = ?"},
                  {R"x(psql -c "select f('x')" -p 5432)x", R"x(psql -c "select f(?)" -p 5432)x"}}) {
    CHECK(as_stored(text) == text);
    CHECK(masked_value(text) == shown);
  }
  CHECK(as_stored("http://h:80?to=a@b.c") == "http://h:80?to=a@b.c");
  CHECK(masked_value("q=a&n=2", "query_string") == "q=***&n=***");
  CHECK(masked_sentence("SELECT ? FROM t p99 +30%") == "SELECT ? FROM t p99 +30%");
}

TEST_CASE("masked JSON is valid, whatever its strings hold") {
  const auto piece = rc::gen::element<std::string>(
      "password", "token", "name", "value", "=", ":", " ", "\"", "'", "\\", "?", "&", "{", "[", "]",
      "}", ",", "://", "@", "%3D", "-u", "--", "Bearer ", "select ", " where ", "X1y2Z3", "\n", "<",
      ">", "</", "\\x22", "%22", "@tcp(", "=>", ":thin:", "/", "curl ", "b'");
  const auto string =
      rc::gen::map(rc::gen::container<std::vector<std::string>>(piece), [](const auto& pieces) {
        std::string json;
        append_json_string(json, join(pieces, ""));
        return json;
      });
  CHECK(rc::check([&] {
    const std::string json = "[{" + *string + ':' + *string + R"(,"pwd":1234},)" + *string + ']';
    simdjson::dom::parser parser;
    RC_ASSERT(parser.parse(as_stored(json)).error() == simdjson::SUCCESS);
    RC_ASSERT(parser.parse(masked_value(json)).error() == simdjson::SUCCESS);
  }));
}

}  // namespace latdb
