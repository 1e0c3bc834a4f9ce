#!/usr/bin/env bash
# Usage: make.sh <built checkout of commit 619197b> <archive>. See README.md.
set -euo pipefail
release=$(realpath "$1") archive=$(realpath "$2") node=$(command -v node)
root=/srv/example

mkdir "$root"
clean() {
  env -i PATH=/usr/bin:/bin HOME="$root/user" USER=user AGENTCTL_HOME="$root/home" GIT_CONFIG_NOSYSTEM=1 \
    GIT_{AUTHOR,COMMITTER}_NAME=User GIT_{AUTHOR,COMMITTER}_EMAIL=user@example.com "$@"
}
agentctl() { clean "$node" "$release/bin/agentctl.js" "$@"; }

# Usage: expect <expression on the JSON> <its value> <arguments of agentctl...>
expect() {
  local output
  output=$(agentctl "${@:3}" --json || true)
  [[ $("$node" -p "JSON.parse(fs.readFileSync(0)).$1" <<<"$output") == "$2" ]] || { echo "$* gave $output" >&2 && exit 1; }
}

# Usage: contract <task> <dispatch> <frontmatter>
contract() {
  mkdir -p contracts
  printf -- '---\n%b\n---\n# The task %s\nDo it.\n' "$3" "$1" >"contracts/core__$1__$2.pending.md"
}

# Usage: run <task> <dispatch> <expected ending> <frontmatter>
run() {
  contract "$1" "$2" "$4"
  expect 'workerError?.code ?? "SUCCESS"' "$3" dispatch "contracts/core__$1__$2.pending.md" --wait
}

cat >"$root/agent.sh" <<'AGENT'
status=done report='All well.'
case "$AGENTCTL_TASK_TYPE $AGENTCTL_TASK_ID $AGENTCTL_ATTEMPT" in
  research*) report=$(for n in 0 1 2; do
    printf '=== step %s: part-%s ===\\n---\\nscope: src/%s.txt\\n---\\n# Part %s\\n\\nWrite src/%s.txt.\\n\\n' $n $n $n $n $n
    printf '## Acceptance Criteria\\n\\n```sh\\ngrep done src/%s.txt\\n```\\n' $n
  done) ;;
  review*) ;;
  *' sum 1') echo 'a * b' >src/sum.txt ;;
  *' sum 2') echo 'a + b' >src/sum.txt ;;
  *' draft 1') echo 'A draft' >src/draft.txt ;;
  *' greet 1') echo 'Goodbye' >src/greet.txt ;;
  *' greet 2') echo 'Hello' >src/greet.txt ;;
  *' wreck 1')
    for file in dirty.txt untracked.txt staged.txt key.local; do echo 'Overwritten' >"$file"; done
    git add staged.txt
    rm src/old.txt
    chmod +x src/tool.sh
    ln -sfn tool.sh src/link
    printf '\000\001\002' >src/new.bin
    ;;
  *' ready 1') echo 'Ready' >src/ready.txt ;;
  *' hard '*) echo "Guess $AGENTCTL_ATTEMPT" >src/hard.txt ;;
  *' mvp-step'*) echo 'done' >>"src/${AGENTCTL_TASK_ID#mvp-step}.txt" ;;
  *.merge*) status=blocked ;;
  *' first '* | *' second '*) echo "$AGENTCTL_TASK_ID" >src/list.txt ;;
  *' waiting '* | *' later '*) echo "$AGENTCTL_TASK_ID" >"src/$AGENTCTL_TASK_ID.txt" ;;
  *) # The long run.
    echo 'One more' >>src/count.txt
    if [ "$(grep -c more src/count.txt)" = 3 ]; then
      state=$(sed 's/"phase_status": "[a-z]*"/"phase_status": "done"/' .codex-longrun/state.json)
      printf '%s\n' "$state" >.codex-longrun/state.json
    fi
    ;;
esac
echo '{"event":"usage","input":100,"output":10,"costUsd":0.25}'
case "$AGENTCTL_TASK_TYPE" in
  research | review) printf '{"summary":"Read it.","report":"%s","examinedFiles":[],"findings":[],"limitations":[]}\n' "$report" ;;
  *) printf '{"status":"%s","summary":"Did it.","modifiedFiles":[],"commands":[],"limitations":[]}\n' "$status" ;;
esac
AGENT

# Makes a repository with one commit, and goes into it. It has enough files for a manifest to list only what differs.
project() {
  mkdir -p "$root/$1"/{src,docs} && cd "$root/$1"
  cp ../agent.sh .
  echo '{ "defaultWorker": "mine", "workers": { "mine": { "kind": "plain", "command": ["sh", "agent.sh"] } } }' >agentctl.config.json
  for file in "${@:2}" src/old.txt docs/{1..24}.txt; do echo 'Committed' >"$file"; done
  ln -s old.txt src/link
  echo '*.local' >.gitignore

  clean git init --quiet --template= --initial-branch=main
  # A project is told by this file's time, and the archive keeps whole seconds.
  echo 'Unnamed repository' >.git/description
  touch --date="@$(date +%s)" .git/description
  clean git add --all
  clean git commit --quiet --message=Start
}

project project src/{sum.txt,tool.sh} dirty.txt staged.txt
echo 'Staged' >staged.txt
clean git add staged.txt
for file in dirty.txt untracked.txt staged.txt key.local; do echo "My own $file" >"$file"; done
run sum d1 CHECK_FAILED 'scope: src/sum.txt\nverify: grep + src/sum.txt'
run sum d2 SUCCESS 'scope: src/sum.txt\nverify: grep + src/sum.txt'
agentctl accept contracts/core__sum__d2.pending.md --by user
run look d1 SUCCESS 'task_type: review'
run draft d1 SUCCESS 'scope: src/draft.txt\nverify: grep draft src/draft.txt'
agentctl undo contracts/core__draft__d1.pending.md
run greet d1 CHECK_FAILED 'scope: src/greet.txt\nverify: grep Hello src/greet.txt'
run ready d1 SUCCESS 'scope: src/ready.txt\nverify: grep Ready src/ready.txt'
run wreck d1 SCOPE_VIOLATION 'scope: src/**\nverify: test -f src/new.bin'

project takeover
for dispatch in d1 d2 d3; do run hard $dispatch CHECK_FAILED 'scope: src/hard.txt\nverify: grep Right src/hard.txt'; done
expect 'drafts !== undefined' true takeover hard

# The first step is committed. The second has passed, but a hook refuses its commit.
project phase
mkdir .git/hooks
printf '#!/bin/sh\n! test -f src/1.txt\n' >.git/hooks/pre-commit
chmod +x .git/hooks/pre-commit
agentctl phase plan mvp 'Write three files'
agentctl phase approve mvp
agentctl phase run mvp || true
expect 'steps.map((step) => step.status).join()' completed,pending,pending phase status mvp

project longrun
expect status limit longrun run --objective 'Count to three' --verify 'test "$(grep -c more src/count.txt)" = 3' --max-iterations 2

project pipeline src/list.txt
for task in first second; do contract $task d1 "scope: src/list.txt\nverify: grep $task src/list.txt"; done
contract waiting d1 'scope: src/waiting.txt\nverify: grep waiting src/waiting.txt'
contract later d1 'scope: src/later.txt\nverify: grep waiting src/waiting.txt\ndepends_on: waiting'
agentctl pipeline add contracts/core__{first,second,waiting,later}__d1.pending.md --title 'Four tasks'
agentctl pipeline run || true
for task in first second; do
  agentctl pipeline approve $task --by user
  agentctl pipeline run || true
done
expect 'tasks.map((task) => task.status).join()' merged,merge_conflict,review_passed,blocked pipeline status

# Runners end a moment after their runs are sealed.
sleep 2
# A journal names the boot in which its worker ran.
sed -i "s/$(</proc/sys/kernel/random/boot_id)/00000000-0000-0000-0000-000000000000/" "$root"/home/runs/*/observations.json
tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file="$archive" -C "$root" \
  home project takeover phase longrun pipeline
