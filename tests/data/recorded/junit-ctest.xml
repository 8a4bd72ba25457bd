<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="(empty)"
	tests="5"
	failures="2"
	disabled="1"
	skipped="1"
	hostname=""
	time="0"
	timestamp="2026-12-26T19:20:04"
	>
	<testcase name="pass" classname="pass" time="0.0239073" status="run">
		<system-out></system-out>
	</testcase>
	<testcase name="fail" classname="fail" time="0.00252499" status="fail">
		<failure message=""/>
		<system-out>a&lt;b &amp; c
</system-out>
	</testcase>
	<testcase name="skip" classname="skip" time="0.00272386" status="notrun">
		<skipped message="SKIP_RETURN_CODE=77"/>
		<system-out></system-out>
	</testcase>
	<testcase name="off" classname="off" time="0" status="disabled">
		<system-out>Disabled</system-out>
	</testcase>
	<testcase name="timeout" classname="timeout" time="0.203933" status="fail">
		<failure message=""/>
		<system-out></system-out>
	</testcase>
</testsuite>
