<?xml version="1.0" encoding="utf-8"?>
<testsuites>
	<testcase name="pass" time="0.024223" classname="test"/>
	<testcase name="fail" time="0.011343" classname="test" failure="a&lt;b &amp; &amp;quot;c&amp;quot;">
		<failure type="testCodeFailure" message="a&lt;b &amp; &amp;quot;c&amp;quot;">
[Error [ERR_TEST_FAILURE]: a&lt;b &amp; "c"] { code: 'ERR_TEST_FAILURE', failureType: 'testCodeFailure', cause: [Error: a&lt;b &amp; "c"] }
		</failure>
	</testcase>
	<testcase name="skip" time="0.001251" classname="test">
		<skipped type="skipped" message="not today"/>
	</testcase>
	<testcase name="todo" time="0.000217" classname="test">
		<skipped type="todo" message="true"/>
	</testcase>
	<testsuite name="outer" time="0.056629" disabled="0" errors="0" tests="2" failures="0" skipped="0" hostname="ci">
		<testcase name="5 ms" time="0.005091" classname="test"/>
		<testsuite name="inner" time="0.051074" disabled="0" errors="0" tests="1" failures="0" skipped="0" hostname="ci">
			<testcase name="50 ms" time="0.050528" classname="test"/>
		</testsuite>
	</testsuite>
	<!-- tests 6 -->
	<!-- suites 2 -->
	<!-- pass 3 -->
	<!-- fail 1 -->
	<!-- cancelled 0 -->
	<!-- skipped 1 -->
	<!-- todo 1 -->
	<!-- duration_ms 233.521835 -->
</testsuites>
