<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="99">
  <testsuite name="shapes">
    <testcase classname="Circle" name="area" time="1,234.5"/>
    <testcase classname="Square" name="area" time="0.5"><failure message="one"/><failure><![CDATA[two]]></failure></testcase>
    <testcase classname="Square" name="twice"/>
    <testcase classname="Square" name="twice"><error message="on teardown"/></testcase>
    <testcase classname="Square" name="shaky"><flakyFailure><system-out>once</system-out></flakyFailure></testcase>
    <testcase classname="Square" name="DISABLED_side" status="notrun"/>
    <testcase classname="Square" name="known[a&lt;b;&quot;c&quot;]"><skipped type="pytest.xfail"/></testcase>
    <testsuite name="inner"><testcase name="deep"/></testsuite>
    <testcase name="shallow"/>
  </testsuite>
</testsuites>
<testsuite name="(empty)">
  <testcase name="off" classname="off" status="disabled"/>
  <testcase name="lost" classname="lost" status="notrun"><skipped message="Unable to find executable"/></testcase>
  <testcase name="ran" classname="ran" status="run"/>
</testsuite>
