<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="6" failures="1" disabled="1" errors="0" time="0.086" timestamp="2026-12-26T19:20:04.456" name="AllTests">
  <testsuite name="App" tests="4" failures="1" disabled="1" skipped="1" errors="0" time="0.03" timestamp="2026-12-26T19:20:04.456">
    <testcase name="Pass" file="app_test.cc" line="3" status="run" result="completed" time="0.02" timestamp="2026-12-26T19:20:04.456" classname="App" />
    <testcase name="Fail" file="app_test.cc" line="4" status="run" result="completed" time="0.01" timestamp="2026-12-26T19:20:04.477" classname="App">
      <failure message="app_test.cc:4&#x0A;Expected: (2) &lt; (1), actual: 2 vs 1&#x0A;a&lt;b &amp; ]]&gt; c" type=""><![CDATA[app_test.cc:4
Expected: (2) < (1), actual: 2 vs 1
a<b & ]]>]]&gt;<![CDATA[ c]]></failure>
    </testcase>
    <testcase name="Skip" file="app_test.cc" line="5" status="run" result="skipped" time="0" timestamp="2026-12-26T19:20:04.487" classname="App">
      <skipped message="app_test.cc:5&#x0A;not today"><![CDATA[app_test.cc:5
not today]]></skipped>
    </testcase>
    <testcase name="DISABLED_Off" file="app_test.cc" line="6" status="notrun" result="suppressed" time="0" timestamp="1970-01-01T00:00:00.000" classname="App" />
  </testsuite>
  <testsuite name="Sizes/Sleep" tests="2" failures="0" disabled="0" skipped="0" errors="0" time="0.055" timestamp="2026-12-26T19:20:04.487">
    <testcase name="Ms/0" value_param="5" file="app_test.cc" line="8" status="run" result="completed" time="0.005" timestamp="2026-12-26T19:20:04.487" classname="Sizes/Sleep" />
    <testcase name="Ms/1" value_param="50" file="app_test.cc" line="8" status="run" result="completed" time="0.05" timestamp="2026-12-26T19:20:04.492" classname="Sizes/Sleep" />
  </testsuite>
</testsuites>
