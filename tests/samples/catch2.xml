<?xml version="1.0" encoding="UTF-8"?>
<Catch name="b"><Group name="b">
  <TestCase name="Sort">
    <Section name="small"><BenchmarkResults name="a &lt; b"><!-- ns --><mean value="1.5e+03"/></BenchmarkResults></Section>
    <Section name="large"><BenchmarkResults name="a &lt; b"><mean value="20"/></BenchmarkResults></Section>
    <BenchmarkResults name="throws"><failed message="oops"/></BenchmarkResults>
    <OverallResult success="false"/>
  </TestCase>
  <TestCase name="Broken"><OverallResult success="false"/></TestCase>
</Group></Catch>
