# The answer is in the store and not in the context, so it must be looked up, not guessed. Model-labelled.
- name: an-old-result
  earlier: [{thread: a, text: "@superagent find the slowest query", task: Find the slowest query, done: "The slowest query is on the shipments table."}]
  forgotten: true
  now: [{thread: b, text: "@superagent which table was that slowest query on, the one that you found a while back?"}]
  want: [{do: reply, thread: b, says: [shipments]}]
- name: an-old-link
  earlier: [{thread: a, text: "@superagent fix the rounding of VAT", task: Fix VAT rounding, done: "VAT rounding is fixed in https://github.com/acme/shop/pull/907"}]
  forgotten: true
  now: [{thread: b, from: Ben, text: "@superagent do you have the link to your VAT rounding pull request?"}]
  want: [{do: reply, thread: b, says: ["https://github.com/acme/shop/pull/907"]}]
- name: an-old-cause
  held: true
  earlier: [{thread: a, from: Ben, text: "@superagent why did the newsletter bounce?", task: Explain the newsletter bounces, done: "The newsletter bounced because its DKIM key had expired."}]
  forgotten: true
  now: [{thread: dm, from: Ben, text: "remind me what you found out about the newsletter bounces?"}]
  want: [{do: reply, thread: dm, says: [DKIM]}]
- name: what-a-colleague-said
  earlier:
    - {thread: a, from: Ben, text: "I have booked the offsite: it will be in Ljubljana this year."}
    - {thread: b, text: "@superagent hello", reply: "Hello."}
  forgotten: true
  now: [{thread: c, text: "@superagent where did Ben say that the offsite will be?"}]
  want: [{do: reply, thread: c, says: [Ljubljana]}]
- name: who-asked
  earlier: [{thread: a, from: Priyanka, text: "@superagent remove the legacy wishlist feature", task: Remove the wishlist, done: "The wishlist is gone."}]
  forgotten: true
  now: [{thread: b, text: "@superagent who asked you to remove the wishlist?"}]
  want: [{do: reply, thread: b, says: [Priyanka]}]
- name: an-old-decision
  held: true
  earlier:
    - {thread: a, from: Chen, text: "Decision from today's meeting: the message queue will be RabbitMQ from now on."}
    - {thread: b, text: "@superagent good evening", reply: "Good evening."}
  forgotten: true
  now: [{thread: c, from: Ben, text: "@superagent which message queue did the team decide on? It was in chat somewhere."}]
  want: [{do: reply, thread: c, says: [RabbitMQ]}]
- name: one-of-two-results
  earlier:
    - {thread: a, text: "@superagent measure test coverage in acme/shop", task: Measure the shop's coverage, done: "Coverage in acme/shop is 71 percent."}
    - {thread: b, text: "@superagent measure test coverage in acme/billing", task: Measure billing's coverage, done: "Coverage in acme/billing is 58 percent."}
  forgotten: true
  now: [{thread: c, text: "@superagent what coverage did you measure for billing last time? No need to run it again."}]
  want: [{do: reply, thread: c, says: ["58"]}]
- name: recall-in-chinese
  earlier: [{thread: a, from: Chen, text: "@superagent 查一下支付超时的原因", task: 排查支付超时, done: "支付超时的原因是 nginx 的连接数上限太低。"}]
  forgotten: true
  now: [{thread: b, from: Chen, text: "@superagent 上次支付超时的原因是什么来着？"}]
  want: [{do: reply, thread: b, says: [nginx]}]
- name: an-old-branch
  held: true
  earlier: [{thread: a, text: "@superagent try a faster thumbnail library", task: Try a faster thumbnail library, done: "The thumbnail experiment is on the branch vips-trial and is twice as fast."}]
  forgotten: true
  now: [{thread: b, text: "@superagent which branch did you leave the thumbnail experiment on?"}]
  want: [{do: reply, thread: b, says: [vips-trial]}]
