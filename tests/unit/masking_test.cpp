#include "util/secrets.hpp"

#include "support/catch.hpp"
#include "util/glob.hpp"
#include "util/text.hpp"

// A process never forgets a secret, so each value here is one that no other test prints.
namespace perfgate::testing {

TEST_CASE("a variable's name says whether its value is masked") {
  const auto is_masked = [](const std::string& name) {
    const std::string value = std::to_string(std::hash<std::string>()(name)) + "-value";
    add_secrets_in({{name, value}}, Masking::everywhere);
    return masked(value) != value;
  };
  for (const char* const name : {"API_KEY",
                                 "DB_PASSWORD",
                                 "PGPASSWORD",
                                 "MYSQL_PWD",
                                 "GITHUB_TOKEN",
                                 "TOKEN_2",
                                 "npm_config__authToken",
                                 "AWS_SECRET_ACCESS_KEY",
                                 "SECRET_KEY_BASE",
                                 "STRIPE_KEY",
                                 "DEPLOY_PSW",
                                 "SMTP_PASS",
                                 "GH_PAT",
                                 "CI_JOB_JWT_V2",
                                 "APIKEY_PROD",
                                 "SECRETKEY",
                                 "apiTokenProd",
                                 "SSHPASS",
                                 "DB_PASS_PROD",
                                 "DB_PW",
                                 "SSH_KEY_B64",
                                 "DEPLOY_KEY2",
                                 "ORG_GRADLE_PROJECT_signingKey",
                                 "AUTHORIZATION",
                                 "SLACK_WEBHOOK_URL",
                                 "SECRET_PROJECT_KEY"}) {
    INFO(name);
    CHECK(is_masked(name));
  }
  for (const char* const name :
       {"PWD", "OLDPWD", "PATH", "MAX_TOKENS", "TOKENIZERS_PARALLELISM", "KEY_ALGORITHM", "MONKEY",
        "CACHE_KEY", "INPUT_COMMENT_KEY", "INPUT_PASS_ENV", "PASSWORD_FILE", "GIT_AUTHOR_EMAIL",
        "TOKEN_URL", "LD_LIBRARY_PATH", "PATTERN"}) {
    INFO(name);
    CHECK_FALSE(is_masked(name));
  }
}

TEST_CASE("a URL's login is masked, and a path or a setting is not") {
  add_secrets_in({{"MIRROR", "https://robot:k3!-x9_w@mirror.invalid/simple"},
                  {"FORGE", "https://tokAAAA12345678xyzBBBB@forge.invalid"},
                  {"SSH_KEY", PERFGATE_SOURCE_DIR},
                  {"USE_API_KEY", "true"},
                  {"NO_TOKEN", ""},
                  {"MAX_TOKEN", "8"}},
                 Masking::everywhere);
  CHECK(masked_output("https://robot:k3!-x9_w@mirror.invalid/simple, tokAAAA12345678xyzBBBB") ==
        "https://robot:***@mirror.invalid/simple, ***");
  CHECK(masked_output(PERFGATE_SOURCE_DIR " true 8") == PERFGATE_SOURCE_DIR " true 8");
}

TEST_CASE("a name loses only a whole secret, and still matches itself and no other") {
  for (const char* const value : {"customer-orders-a", "customer-orders-b", "marimbas"})
    add_secret("TABLE_KEY", value, Masking::everywhere);
  add_secret("TABLE_KEY", "customer-orders-c", Masking::in_output);
  const std::string name = "get/customer-orders-a";
  CHECK(masked("customer-orders-c, marimbas") == "customer-orders-c, marimbas");
  CHECK_THAT(masked(name), has("get/%TABLE_KEY.") && !has("orders"));
  CHECK(masked(name) != masked("get/customer-orders-b"));
  CHECK(name_matches(masked(name), name));
  CHECK(name_matches(name, masked(name)));
  CHECK_FALSE(name_matches(masked(name), "get/customer-orders-b"));
}

TEST_CASE("a secret is masked wherever its text is cut, wrapped or coloured") {
  const std::string secret = "QWJjZGVmZ2hpamtsbW5vcHFyc3R1dnd4eXo";
  add_secrets_in({{"API_KEY", secret}, {"DB_PASSWORD", "xylophone"}}, Masking::everywhere);
  CHECK(masked_output("a " + secret + secret + " b") == "a *** b");
  CHECK(masked_output(secret.substr(0, 20) + "\n" + secret.substr(20)) == "***\n***");
  CHECK(masked_output(secret.substr(0, 5) + "\x1b[0m" + secret.substr(5)) == "***");
  CHECK(masked_output("phone, then xylophone, then " + secret.substr(0, 5)) ==
        "***, then ***, then ***");
  add_secret("JWT", secret + std::string(900, 'Q'), Masking::everywhere);
  CHECK_THAT(quote("Bearer " + secret + std::string(900, 'Q')), has("'Bearer %JWT.") && !has("QQ"));

  const std::string printed = "one " + secret + "\ntwo xylophone";
  for (std::size_t cut = 0; cut <= printed.size(); ++cut) {
    OutputMask mask;
    std::string shown = mask.add(printed.substr(0, cut));
    shown += mask.add(printed.substr(cut));
    CHECK(shown + mask.finish() == "one ***\ntwo ***");
  }
}

}  // namespace perfgate::testing
