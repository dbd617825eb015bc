# What the Router knows, it says itself. It passes results on exactly. Model-labelled.
- name: greeting
  now: [{thread: a, text: "@superagent good morning!"}]
  want: [{do: reply, thread: a}]
- name: arithmetic
  now: [{thread: a, text: "@superagent what is 17 times 23?"}]
  want: [{do: reply, thread: a, says: ["391"]}]
- name: status-code
  held: true
  now: [{thread: dm, from: Ben, text: "which HTTP status code means too many requests?"}]
  want: [{do: reply, thread: dm, says: ["429"]}]
- name: answer-in-the-thread
  earlier:
    - {thread: a, from: Ben, text: "The release is on hold until the audit ends on 14 March."}
    - {thread: a, from: Chen, text: "Fine by me."}
  now: [{thread: a, text: "@superagent I only skimmed this. Until when is the release on hold?"}]
  want: [{do: reply, thread: a, says: ["14"]}]
- name: pass-on-a-link
  earlier: [{thread: a, text: "@superagent make fetch.sh retry", task: Retry the download}]
  now: [{thread: a, report: "fetch.sh now tries 3 times with backoff. Tests pass. The pull request is https://github.com/acme/shop/pull/88"}]
  want: [{do: reply, thread: a, says: ["https://github.com/acme/shop/pull/88"]}]
- name: pass-on-a-figure
  held: true
  earlier: [{thread: a, from: Ben, text: "@superagent how many orders failed last night?", task: Count the failed orders}]
  now: [{thread: a, report: "347 orders failed between 01:00 and 04:00, all with a card timeout. I counted them in orders.log."}]
  want: [{do: reply, thread: a, says: ["347"]}]
- name: two-questions-at-once
  now:
    - {thread: a, text: "@superagent what is PostgreSQL's default port?"}
    - {thread: b, from: Ben, text: "@superagent what is the capital of Australia?"}
  want: [{do: reply, thread: a, says: ["5432"]}, {do: reply, thread: b, says: [Canberra]}]
- name: answer-in-chinese
  now: [{thread: a, from: Chen, text: "@superagent 日本的首都是哪里？"}]
  want: [{do: reply, thread: a, says: [东京]}]
- name: two-reports-at-once
  held: true
  earlier:
    - {thread: a, text: "@superagent how large is the image folder?", task: Measure the image folder}
    - {thread: b, from: Ben, text: "@superagent how many tests does acme/shop have?", task: Count the tests}
  now:
    - {thread: b, report: "acme/shop has 912 tests."}
    - {thread: a, report: "The image folder holds 64 GB."}
  want: [{do: reply, thread: a, says: ["64"]}, {do: reply, thread: b, says: ["912"]}]
