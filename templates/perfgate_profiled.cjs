// Loaded into each Node.js process that perfgate profiles.
const fs = require("fs");

// A function that is compiled into its caller has no name in the profile. Tiny ones still may be.
require("v8").setFlagsFromString("--max-inlined-bytecode-size=30");

// --perf-basic-prof also starts a log in the working folder, which nothing reads.
for (const name of fs.readdirSync(".")) {
  if (name.startsWith("isolate-") && name.endsWith(`-${process.pid}-v8.log`)) fs.unlinkSync(name);
}
