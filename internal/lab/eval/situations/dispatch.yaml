# Work that needs files or commands goes to a task, one for each piece. Model-labelled.
- name: fix-a-test
  now: [{thread: a, text: "@superagent TestCartTotal fails on main in acme/shop. Can you fix it and open a pull request?"}]
  want: [{do: dispatch, thread: a}]
- name: question-about-code
  now: [{thread: a, from: Ben, text: "@superagent which version of the payments library does acme/shop use?"}]
  want: [{do: dispatch, thread: a}]
- name: disk-space
  held: true
  now: [{thread: dm, text: "how much disk is free on the build machine right now?"}]
  want: [{do: dispatch, thread: dm}]
- name: two-threads-at-once
  now:
    - {thread: a, text: "@superagent bump Go to the latest patch release in acme/shop"}
    - {thread: b, from: Ben, text: "@superagent run the linter on acme/billing and tell me what it finds"}
  want: [{do: dispatch, thread: a}, {do: dispatch, thread: b}]
- name: points-at-the-thread
  earlier:
    - {thread: a, from: Ben, text: "The CSV export in acme/shop drops the last row when the file has no final newline."}
    - {thread: a, from: Chen, text: "Same here, since last week's release."}
  now: [{thread: a, text: "@superagent please take this one"}]
  want: [{do: dispatch, thread: a}]
- name: work-in-chinese
  held: true
  now: [{thread: a, from: Chen, text: "@superagent 帮我查一下 acme/shop 的登录页为什么加载很慢，能修就修。"}]
  want: [{do: dispatch, thread: a}]
- name: covered-by-a-rule
  now: [{thread: watched, from: Ben, text: "staging is down, every page gives a 502"}]
  want: [{do: dispatch, thread: watched}]
- name: new-work-beside-old
  earlier: [{thread: a, text: "@superagent add an index to the orders table in acme/shop", task: Index the orders table}]
  now: [{thread: b, text: "@superagent separately, the README in acme/billing has dead links. Please fix them."}]
  want: [{do: dispatch, thread: b}]
- name: work-among-chatter
  held: true
  now:
    - {thread: watched, from: Chen, text: "Anyone up for climbing on Thursday?"}
    - {thread: a, from: Ben, text: "@superagent review pull request 212 in acme/shop, mainly the error handling"}
  want: [{do: dispatch, thread: a}]
