#!/usr/bin/env bash
# Usage: make.sh <built checkout of release 0.1.0> <archive>. See README.md.
set -euo pipefail
release=$(realpath "$1") archive=$(realpath "$2") node=$(command -v node)
root=/srv/example

mkdir "$root" "$root"/{project,folder}
clean() {
  env -i PATH=/usr/bin:/bin HOME="$root/user" USER=user AGENTCTL_HOME="$root/home" GIT_CONFIG_NOSYSTEM=1 \
    GIT_{AUTHOR,COMMITTER}_NAME=User GIT_{AUTHOR,COMMITTER}_EMAIL=user@example.com "$@"
}
agentctl() { clean "$node" "$release/bin/agentctl.js" "$@"; }
field() { "$node" -p "JSON.parse(fs.readFileSync(0)).$1"; }

# Usage: run <task> <dispatch> <expected ending> <frontmatter>
run() {
  local contract="contracts/core__$1__$2.pending.md"
  printf -- '---\n%b\n---\n# The task %s\nDo it.\n' "$4" "$1" >"$contract"
  [[ $({ agentctl dispatch "$contract" --wait --json || true; } | field 'workerError?.code ?? "SUCCESS"') == "$3" ]]
}

cd "$root/project"
mkdir src contracts
cat >agent.sh <<'AGENT'
case "$AGENTCTL_TASK_ID$AGENTCTL_ATTEMPT" in
  sum1) echo 'a * b' >src/sum.txt ;;
  sum2) echo 'a + b' >src/sum.txt ;;
  greet1) echo 'Goodbye' >src/greet.txt ;;
  greet2) echo 'Hello' >src/greet.txt ;;
  draft1) echo 'A draft' >src/draft.txt ;;
  wreck1)
    for file in dirty.txt untracked.txt staged.txt key.local; do echo 'Overwritten' >"$file"; done
    git add staged.txt
    rm src/old.txt
    chmod +x src/tool.sh
    ln -sfn tool.sh src/link
    printf '\000\001\002' >src/new.bin
    ;;
  cut1) echo 'Half' >half.txt && exec sleep 600 ;;
esac
echo '{"event":"usage","input":100,"output":10,"costUsd":0.25}'
if [ "$AGENTCTL_TASK_TYPE" = research ]; then
  echo '{"summary":"Read it.","report":"All well.","examinedFiles":[],"findings":[],"limitations":[]}'
else
  echo '{"summary":"Did it.","modifiedFiles":[],"commands":[],"limitations":[]}'
fi
AGENT
echo '{ "defaultWorker": "mine", "workers": { "mine": { "kind": "plain", "command": ["sh", "agent.sh"] } } }' >agentctl.config.json
cp agent.sh agentctl.config.json ../folder
for file in src/{sum.txt,old.txt,tool.sh} dirty.txt staged.txt; do echo 'Committed' >"$file"; done
ln -s old.txt src/link
echo '*.local' >.gitignore

clean git init --quiet --template= --initial-branch=main
# A project is told by this file's time, and the archive keeps whole seconds.
touch --date=@1700000000 .git/description
clean git add --all
clean git commit --quiet --message=Start
echo 'Staged' >staged.txt
clean git add staged.txt
for file in dirty.txt untracked.txt staged.txt key.local; do echo "My own $file" >"$file"; done

run sum d1 CHECK_FAILED 'scope: src/sum.txt\nverify: grep + src/sum.txt'
run sum d2 SUCCESS 'scope: src/sum.txt\nverify: grep + src/sum.txt'
agentctl accept contracts/core__sum__d2.pending.md --by user
run look d1 SUCCESS 'task_type: research'
run draft d1 SUCCESS 'scope: src/draft.txt\nverify: grep draft src/draft.txt'
agentctl undo contracts/core__draft__d1.pending.md
run greet d1 CHECK_FAILED 'scope: src/greet.txt\nverify: grep Hello src/greet.txt'
run wreck d1 SCOPE_VIOLATION 'scope: src/**\nverify: test -f src/new.bin'

# A run that the machine's end cut short: neither its runner nor its guardian lived to seal it.
cd "$root/folder"
echo '# Cut short' >core__cut__d1.pending.md
cut=$(agentctl dispatch core__cut__d1.pending.md)
until [[ -s half.txt ]]; do sleep 0.1; done
runner=$(agentctl status "$cut" --json | field runnerPid)
kill -STOP "$runner"
kill -KILL $(ps -o pid= --ppid "$runner") "$runner"
sleep 1

# A journal names the boot in which its worker ran.
sed -i "s/$(</proc/sys/kernel/random/boot_id)/00000000-0000-0000-0000-000000000000/" "$root"/home/runs/*/observations.json
tar --create --gzip --sort=name --owner=0 --group=0 --numeric-owner --file="$archive" -C "$root" home project folder
