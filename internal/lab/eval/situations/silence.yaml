# What was not meant for the agent gets no reply and starts no work. Model-labelled.
- name: lunch
  now: [{thread: watched, from: Ben, text: "Lunch at twelve? I fancy the noodle place."}]
- name: asks-a-colleague
  now: [{thread: watched, text: "Ben, could you send me the slides from yesterday when you have a moment?"}]
- name: good-news
  held: true
  now: [{thread: watched, from: Chen, text: "We passed ten thousand customers this morning!"}]
- name: talk-after-an-answer
  earlier: [{thread: a, text: "@superagent what is the default SSH port?", reply: "22."}]
  now: [{thread: a, text: "Ben, there you are. Will you open it on the firewall, or shall I?"}]
- name: bug-with-no-rule
  now: [{thread: watched, from: Ben, text: "Hm, the logo looks blurry on my phone. I'll have a look later."}]
- name: talk-after-a-task
  held: true
  earlier: [{thread: a, text: "@superagent fix the typo on the home page", task: Fix the typo, done: "I fixed the typo in pull request 31."}]
  now: [{thread: a, from: Ben, text: "Ana, I'll merge that after our standup."}]
- name: staging-is-fine
  now: [{thread: watched, from: Chen, text: "Staging has been rock solid all week, for once."}]
- name: several-remarks
  now:
    - {thread: watched, from: Ben, text: "Is anyone else's train late?"}
    - {thread: watched, from: Chen, text: "Mine was cancelled. Working from home."}
    - {thread: watched, text: "Same. See you both on the call."}
- name: someone-else-has-it
  held: true
  earlier: [{thread: a, from: Ben, text: "@superagent what does HTTP 418 mean?", reply: "It is a joke status: I'm a teapot."}]
  now:
    - {thread: a, from: Chen, text: "Ben, that's our mock server returning it. I'm fixing it now."}
    - {thread: a, from: Ben, text: "Ah, thanks Chen."}
