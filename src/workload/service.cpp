#include "workload/service.hpp"

#include <re2/re2.h>

#include <algorithm>

namespace perfgate::workload {
namespace {

// Without the port, both sides could reach one server, which is neither's.
void require_the_port(const config::Value& key, const Command& command, const Environment& env,
                      const std::string& example) {
  const auto has_it = [](const auto& variable) {
    return variable.second.find(port_placeholder) != std::string::npos;
  };
  static const RE2 fixed_port(R"((localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):\d)");
  if (command.mentions(port_placeholder) ||
      (std::ranges::any_of(env, has_it) && !RE2::PartialMatch(command.text(), fixed_port)))
    return;
  key.fail("this command is not told the service's {port}",
           "write it as in " + example + R"(, or give the benchmark env = { PORT = "{port}" })");
}

std::vector<Metric> service_metrics(const Output& output) {
  Metric cpu_time = make_metric("service_cpu_time", "s");
  // Under a load that runs for a set time, a faster server may well work more.
  if (!output.timed && output.format != "wrk") cpu_time.usual.action = Action::warn;
  Metric memory = make_metric("service_peak_rss", "B");
  memory.usual.min_change = mebibyte;
  return {cpu_time, memory};
}

}  // namespace

void read_service(const config::Table& benchmark, Program& program, Output& output) {
  const auto key = benchmark.find("service");
  if (!key) return;
  const config::Table table = key->table({"command", "ready", "timeout", "warm_up"});
  const std::string example = R"("build/server --port {port}")";
  const config::Value command = table.require("command", "add command = " + example);
  Service& service = program.service.emplace(Service{command.command()});
  if (const auto ready = table.find("ready")) service.ready = ready->command();
  if (const auto timeout = table.find("timeout")) service.timeout = timeout->duration();
  if (const auto warm_up = table.find("warm_up")) service.warm_ups = warm_up->count(0, 1000);

  require_the_port(command, service.command, program.env, example);
  require_the_port(benchmark.require("command", ""), program.command, program.env,
                   R"("wrk -d1s http://127.0.0.1:{port}/")");
  if (const auto counted = benchmark.find("instructions"); counted && counted->flag())
    counted->fail("'instructions' cannot go with 'service'", "gate service_cpu_time instead");
  if (const auto runner = benchmark.find("runner"); runner && runner->text() != "local")
    runner->fail("a service runs on this machine alone", "remove 'runner'");
  output.of_service = service_metrics(output);
}

}  // namespace perfgate::workload
