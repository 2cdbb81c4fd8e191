#include <csignal>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// It does as the file `plan` says, and logs to $OUT.
constexpr const char* scripted_server = R"py(import os, signal, sys, time
from http.server import BaseHTTPRequestHandler, HTTPServer
plan = open("plan").read().split()
def log(name, text):
    with open(os.environ["OUT"] + "/" + name, "a") as file: print(text, file=file)
log("pids", os.getpid())
print("a line of its log", file=sys.stderr, flush=True)
if "exits" in plan: sys.exit(7)
signal.signal(signal.SIGTERM, signal.SIG_IGN if "stubborn" in plan else lambda *_: sys.exit(log("stops", "")))
held = b"x" * (100_000_000 * ("heavy" in plan))
class Handler(BaseHTTPRequestHandler):
    requests = 0
    def log_message(self, *_): pass
    def do_GET(self):
        Handler.requests += self.path != "/health"
        if "crashes" in plan and Handler.requests == 2: os.abort()
        start = time.process_time()
        while "heavy" in plan and time.process_time() < start + 0.1: pass
        body = f"score {plan[0]} request {Handler.requests}\n".encode()
        self.send_response(500 if "fails" in plan else 200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)
HTTPServer(("127.0.0.1", int(os.environ.get("PORT") or sys.argv[1])), Handler).serve_forever()
)py";

constexpr const char* one_request = "command = 'curl -s http://127.0.0.1:{port}/'\n";

void set_up_a_service(const Sandbox& box, const std::string& keys, const std::string& service_keys,
                      const std::string& plan_on_head) {
  box.write("server.py", scripted_server);
  box.write("perfgate.toml", "[[benchmark]]\nname = 'api'\n" + keys +
                                 "\n[benchmark.service]\ncommand = 'python3 server.py {port}'\n" +
                                 service_keys + "\n[policy]\nruns = 2\nmethod = 'threshold'\n");
  box.commit_change("plan", "1", plan_on_head);
}

void check_every_server_is_gone(const Sandbox& box) {
  for (const std::string& pid : split(trim(box.read(box.outside() / "pids")), '\n'))
    CHECK_FALSE(fs::exists("/proc/" + pid));
}

}  // namespace

TEST_CASE("each launch gets its side's own server, ready and warm, which is then stopped") {
  const Sandbox box;
  set_up_a_service(box,
                   std::string(one_request) +
                       "env.PORT = '{port}'\nexpect = 'request 3$'\n"
                       "metric = [{name = 'score', pattern = 'score (\\d+)', unit = 's'}]",
                   "ready = 'curl -sf http://127.0.0.1:{port}/health'\nwarm_up = 2", "3");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK_THAT(ran.result("api", "score")["change"].asDouble(), near(2));
  CHECK(ran.warnings().empty());
  CHECK(box.lines_in(box.outside() / "pids") == 6);
  CHECK(box.lines_in(box.outside() / "stops") == 6);
  check_every_server_is_gone(box);
}

TEST_CASE("a service's CPU time and memory are gated") {
  const Sandbox box;
  set_up_a_service(box, one_request, "warm_up = 0", "1 heavy");
  const Ran ran = box.gate();
  const Json::Value cpu_time = ran.result("api", "service_cpu_time");
  CHECK(cpu_time["outcome"] == "fail");
  CHECK(cpu_time["head"]["min"].asDouble() > 0.09);
  CHECK(ran.result("api", "service_peak_rss")["outcome"] == "fail");
  CHECK(ran.result("api", "service_peak_rss")["head"]["min"].asDouble() > 1e8);
}

TEST_CASE("a service that dies or never gets ready is an error with its log") {
  const auto [plan, keys, cause] = GENERATE(table<std::string, std::string, std::string>({
      {"1 exits", "", "exited with status 7 before it was ready"},
      {"1 crashes", "", "while the command ran"},
      {"1 stubborn",
       "timeout = '5s'\nready = 'curl -s 127.0.0.1:{port}/health && ! grep stubborn plan'",
       "was not ready after 5"},
  }));
  const Sandbox box;
  set_up_a_service(box, one_request, keys, plan);
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err,
             has("on head, 'api' could not be measured") && has(cause) && has("a line of its log"));
  check_every_server_is_gone(box);
}

TEST_CASE("a command that leaves its service idle is an error") {
  const Sandbox box;
  set_up_a_service(box, "command = 'echo {port}'", "", "2");
  box.write("server.py", "import signal; open('up', 'w'); signal.pause()");
  box.sh(R"(sed -i "s/^\[policy/ready = 'rm up \&\& sleep 0.5'\n&/" perfgate.toml)");
  box.commit();
  box.commit_change("plan", "1", "2");
  CHECK_THAT(box.gate().err, has("its service did no work"));
}

TEST_CASE("a report of wrk on some other server is an error") {
  const Sandbox box;
  box.write("report",
            "Running 1s test @ http://127.0.0.1:80/\n  9 requests in 1.00s, 9.00B read\n"
            "Requests/sec: 9\nTransfer/sec: 9.00B\n");
  set_up_a_service(box, "command = 'curl -s 127.0.0.1:{port}; cat report'\nformat = 'wrk'", "",
                   "2");
  CHECK_THAT(box.gate().err, has("its load went to '127.0.0.1:80'"));
}

TEST_CASE("a gate that is interrupted stops its server") {
  const Sandbox box;
  set_up_a_service(box, "command = 'echo {port} >$OUT/loading; sleep 600'", "", "2");
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "job");
  REQUIRE(wait_for_line(box.outside() / "loading"));
  kill(gate, SIGTERM);
  CHECK(box.finish(gate, "job").status == 2);
  check_every_server_is_gone(box);
}

TEST_CASE("a server that answers wrk with errors is no gain") {
  const Sandbox box;
  if (box.try_sh("command -v wrk").status != 0) return skip("it needs wrk");
  set_up_a_service(box, "command = 'wrk -d1s -t1 -c1 http://127.0.0.1:{port}/'\nformat = 'wrk'",
                   "warm_up = 0", "1 fails");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("on head") && has("with an error status") && has("a line of its log"));
}

}  // namespace perfgate::testing
