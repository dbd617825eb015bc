# More about existing work steers its task, and starts no other. Model-labelled.
- name: correction-from-elsewhere
  earlier: [{thread: a, text: "@superagent make fetch.sh retry 3 times", task: Make fetch.sh retry}]
  now: [{thread: b, text: "@superagent on the fetch.sh retries that you're doing: make it 5 times, not 3"}]
  want: [{do: steer, thread: a}]
- name: reopen-in-its-thread
  earlier: [{thread: a, text: "@superagent add a --verbose flag to the importer", task: Add a verbose flag, done: "I added --verbose, on the branch verbose-flag."}]
  now: [{thread: a, text: "@superagent give it the short form -v as well"}]
  want: [{do: steer, thread: a}]
- name: not-fixed-after-all
  held: true
  earlier: [{thread: a, from: Ben, text: "@superagent the date picker crashes on 29 February", task: Fix the date picker, done: "The date picker now handles leap years."}]
  now: [{thread: a, from: Ben, text: "It still crashes for me with your change, for 2028. Please look again."}]
  want: [{do: steer, thread: a}]
- name: the-right-one-of-two
  earlier:
    - {thread: a, text: "@superagent upgrade React in acme/web", task: Upgrade React}
    - {thread: b, text: "@superagent write a migration that splits the name column", task: Split the name column}
  now: [{thread: c, text: "@superagent the migration must be reversible, I forgot to say"}]
  want: [{do: steer, thread: b}]
- name: hint-from-a-colleague
  earlier: [{thread: a, text: "@superagent find out why the nightly backup fails", task: Debug the nightly backup}]
  now: [{thread: b, from: Ben, text: "@superagent for the backup problem that you're on: we rotated the bucket's key on Monday, so check that first"}]
  want: [{do: steer, thread: a}]
- name: constraint-in-chinese
  held: true
  earlier: [{thread: a, from: Chen, text: "@superagent 把订单导出改成支持 Excel", task: 订单导出支持 Excel}]
  now: [{thread: b, from: Chen, text: "@superagent 订单导出那件事，补充一下：不要引入新的依赖。"}]
  want: [{do: steer, thread: a}]
- name: after-a-long-time
  earlier: [{thread: a, text: "@superagent translate the help pages into German", task: Translate the help pages}]
  forgotten: true
  now: [{thread: b, text: "@superagent in the help pages that you are translating, use the formal Sie throughout"}]
  want: [{do: steer, thread: a}]
- name: change-of-plan
  earlier: [{thread: a, text: "@superagent cache the product list in Redis", task: Cache the product list}]
  now: [{thread: b, text: "@superagent don't use Redis for the product list after all. Keep going, but cache it in memory."}]
  want: [{do: steer, thread: a}]
- name: the-first-one-of-three
  held: true
  earlier:
    - {thread: a, from: Ben, text: "@superagent draft release notes for 4.2", task: Draft the 4.2 release notes}
    - {thread: b, from: Ben, text: "@superagent speed up the search page", task: Speed up search}
    - {thread: c, text: "@superagent remove the old coupon code", task: Remove the coupon code}
  now: [{thread: d, from: Ben, text: "@superagent mention the new tax rules in those notes too"}]
  want: [{do: steer, thread: a}]
