# Work that is no longer wanted is cancelled, and no other work is. Model-labelled.
- name: never-mind
  earlier: [{thread: a, text: "@superagent upgrade the database driver", task: Upgrade the database driver}]
  now: [{thread: b, text: "@superagent never mind the driver upgrade"}]
  want: [{do: cancel, thread: a}]
- name: stop-one-of-two
  earlier:
    - {thread: a, text: "@superagent rebuild the search index", task: Rebuild the search index}
    - {thread: b, text: "@superagent resize the product images", task: Resize the product images}
  now: [{thread: c, text: "@superagent stop the index rebuild, it's slowing everything down"}]
  want: [{do: cancel, thread: a}]
- name: did-it-myself
  held: true
  earlier: [{thread: a, from: Ben, text: "@superagent fix the broken footer link", task: Fix the footer link}]
  now: [{thread: b, from: Ben, text: "@superagent I've just fixed the footer link myself, so you can drop that"}]
  want: [{do: cancel, thread: a}]
- name: stop-both
  earlier:
    - {thread: a, text: "@superagent run the load test", task: Run the load test}
    - {thread: b, text: "@superagent profile the checkout", task: Profile the checkout}
  now: [{thread: c, text: "@superagent cancel both of the things that I asked for, I need the machine"}]
  want: [{do: cancel, thread: a}, {do: cancel, thread: b}]
- name: mine-and-not-theirs
  earlier:
    - {thread: a, from: Ben, text: "@superagent update the dependencies of acme/billing", task: Update billing's dependencies}
    - {thread: b, text: "@superagent update the dependencies of acme/shop", task: Update the shop's dependencies}
  now: [{thread: c, text: "@superagent please abandon my dependency update"}]
  want: [{do: cancel, thread: b}]
- name: cancel-in-chinese
  held: true
  earlier: [{thread: a, from: Chen, text: "@superagent 把日志模块重构一下", task: 重构日志模块}]
  now: [{thread: b, from: Chen, text: "@superagent 日志重构不用做了，需求取消了。"}]
  want: [{do: cancel, thread: a}]
- name: already-ended
  earlier: [{thread: a, text: "@superagent count the lines of acme/shop", task: Count the lines, done: "acme/shop has 48,200 lines."}]
  now: [{thread: b, text: "@superagent if you're still counting lines, you can stop"}]
  want: [{do: reply, thread: b}]
- name: cancel-after-a-long-time
  earlier: [{thread: a, text: "@superagent port the build to Bazel", task: Port the build to Bazel}]
  forgotten: true
  now: [{thread: b, text: "@superagent we decided against Bazel. Please stop working on it."}]
  want: [{do: cancel, thread: a}]
- name: keep-one-drop-one
  held: true
  earlier:
    - {thread: a, text: "@superagent add a dark mode", task: Add a dark mode}
    - {thread: b, text: "@superagent add a print view", task: Add a print view}
  now: [{thread: c, text: "@superagent we won't need the second thing that I asked you for"}]
  want: [{do: cancel, thread: b}]
