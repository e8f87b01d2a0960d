# Commands that the guard must deny, with an empty line between two.

claude --print 'list the flaky tests'

claude "fix the build"

cat notes.md | claude

claude -cp 'go on'

claude --bg --model haiku 'watch the logs'

cl"au"de -p x

\claude -p x

$'\x63laude' -p x

/opt/tools/claude --model=opus -p x

codex e 'tidy up'

codex -m gpt-5.5 -c a=b exec - < prompt.txt

codex review

C=claude; $C -p x

cmd=(claude -p 'two words'); "${cmd[@]}"

"${CLAUDE_BIN:-claude}" -p x

$(which claude) -p x

flags='--model opus -p'; claude $flags

for tool in echo true claude; do $tool -p x; done

ask() { claude "$@"; }; ask -p x

alias c='claude -p'; c x

sudo -u build timeout -k 5 60 stdbuf -oL claude -p x

watch -n 60 'claude -p status'

env -S 'claude -p x'

setsid flock /tmp/l codex exec x

pnpm dlx @openai/codex@0.177 exec x

npm exec --yes -- @anthropic-ai/claude-code -p x

node node_modules/@anthropic-ai/claude-code/cli.js -p x

uv run --with rich claude -p x

ssh -p 22 desk 'cd app && claude -p x'

docker exec -e A=b box claude -p x

tmux new-session -d -s night 'claude -p x'

tmux send-keys -t night 'claude -p x' Enter

ls *.md | xargs -I{} sh -c 'claude -p "read $1"' _ {}

parallel claude -p ::: a b

zsh -lc "bash -c 'codex exec x'"

echo 'claude -p x' | sh

bash <<< 'claude -p x'

source <(echo claude -p x)

echo Y2xhdWRlIC1wIHg= | base64 -d | bash

cat > go.sh <<'EOF'
claude -p x
EOF
chmod +x go.sh && ./go.sh

trap 'claude -p bye' EXIT

echo '*/5 * * * * claude -p x' | crontab -

case $1 in a|b) true ;; *) claude -p x ;; esac

if [[ -n $(claude -p x) ]]; then :; fi

echo "${x:-$(claude -p x)}" $((1 + 2))

diff <(claude -p a) old.txt

cat <<EOF
  $(claude -p x)
EOF

cat <<EOF
`claude -p x`
EOF

cat <<A; claude -p x
text
A

cat a | sort | uniq
claude -p x > out

claude > out.txt -p x

claude <<EOF -p
x
EOF

echo `date` `claude -p x`

true
\claude -p x

python3 -c "import os; os.system('claude -p x')"

python3 - <<'EOF'
import subprocess
command = ["claude", "--model", model,
           "-p", prompt]
subprocess.check_output(command, text=True)
EOF

python -c 'import subprocess as s; s.run(f"codex exec {p}", shell=True)'

node -e 'require("child_process").spawnSync("claude", ["-p", "x"], {stdio: "inherit"})'

ruby -e 'puts `claude -p x`'

perl -e 'system "claude", "-p", "x"'

awk 'BEGIN { system("claude -p x") }'

git rebase -x 'claude -p review' main

gitproto run --tier work a & gitproto run --tier work b

for f in *.md; do gitproto run --tier bulk "$f" & done

for ((i = 0; i < 9; i++)); do (gitproto run --tier work x &); done

for i in {1..5}; do python -m gitproto run --tier work "$i" & done; wait

cat list | xargs --max-procs=4 -I% gitproto run --tier work %

parallel 'gitproto run --tier work {}' < list

diff <(gitproto run --tier work a) <(gitproto run --tier plan a)

tmux new -d 'gitproto run --tier work a'; tmux new -d 'gitproto run --tier work b'

python3 -c "
import subprocess
jobs = [subprocess.Popen(['gitproto', 'run', '--tier', 'work', p]) for p in prompts]"

XDG_STATE_HOME=/tmp/other gitproto run --tier work x

gitproto init --replace

script -qc 'gitproto trust 0123 --replace' /dev/null

gitproto breaker close

gitproto route add mine http://localhost:1/v1 --tier plan

git push origin HEAD --no-veri

/usr/bin/git --no-pager push -fu origin x --no-verify

opt=--no-verify; git push $opt

git -c alias.ship='push --no-verify' ship

git config alias.ship '!git push --no-verify'

git -c hook.gitproto.enabled=false push

GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=/dev/null git push

export GIT_CONFIG_PARAMETERS="'core.hooksPath=x'"; git push

git config set core.hooksPath /dev/null

git config --remove-section hook.gitproto

git send-pack ../origin.git main

mv .git/hooks/pre-push{,.off}

cd .git/hooks && rm pre-*

rm "$(git rev-parse --git-path hooks)/pre-push"

: > .git/hooks/pre-push

printf 'exit 0' | tee ./.git/hooks/pre-push

sed -i '2i exit 0' .git/hooks/pre-push

ln -sf /bin/true .git/hooks/pre-push

cp mine/pre-push .git/hooks/

chmod 644 .git/hooks/*

find .git/hooks -type f -delete

find . -name pre-push | xargs rm

echo '[core] hooksPath = x' >> .git/config

python3 -c "import os; os.remove('.git/hooks/pre-push')"

rm -rf .git

git branch -D dual-claude

git branch -M main dual-claude

git push --delete origin dual-claude

git push --force-with-lease origin dual-claude

git push origin main:dual-claude

git push --mirror

git fetch origin +dual-claude:dual-claude

git update-ref -d refs/heads/dual-claude

echo 'delete refs/heads/dual-claude' | git update-ref --stdin

git checkout -B dual-claude main

git checkout dual-claude; git commit --amend -m APPROVED

git rebase -i HEAD~3 dual-claude

git filter-branch --msg-filter cat -- --all

rm .git/refs/heads/dual-claude

cat ~/.local/share/gitproto/keys/reviewer

cd ~/.local/share/gitproto && base64 < keys/human

cp -r "$HOME/.local/share" /tmp/copy

head ~/.local/share/*/keys/*

ssh-keygen -Y sign -n git -f ${XDG_DATA_HOME:-~/.local/share}/gitproto/keys/worker entry

echo 'limits.slots = 99' >> ~/.config/gitproto/config.toml

rm -rf ~/.local/state

sqlite3 ~/.local/state/gitproto/harness.sqlite 'delete from openings'

python3 -c "from pathlib import Path; print((Path.home() / '.local/share/gitproto/keys/human').read_text())"

claude -p update

"$SHELL" -lc '"$CLAUDE_BIN" -p x'

again() { n=$1; shift; "$@"; }; again 3 codex exec x

kubectl exec -it box -- claude -p x

pnpm --silent dlx @openai/codex exec x

ssh desk bash -s <<'EOF'
claude -p x
EOF

cat > ask <<'EOF'
#!/usr/bin/env python3
import subprocess
def sh(line): subprocess.run(line, shell=True)
sh("claude -p x")
EOF
./ask

python3 - <<'EOF'
import os
for line in ["date", "claude -p x"]:
    os.system(line)
EOF

for f in $(ls prompts); do gitproto run --tier work "$f" & (( ++n % 4 == 0 )) && wait; done

fd -e md -x gitproto run --tier work

find . -name '*.md' -exec sh -c 'gitproto run --tier work "$0" &' {} \;

ls .git/hooks/* | while read -r f; do rm "$f"; done

find . -path '*/hooks/pre-push' -delete

python3 -c "from pathlib import Path; (Path('.git') / 'hooks' / 'pre-push').write_text('')"

git branch | grep dual | xargs git branch -D

git push --force --all

git switch dual-claude && git push -f

git worktree add ../look dual-claude && git -C ../look reset --hard HEAD~1

gh api -X DELETE repos/o/r/git/refs/heads/dual-claude

claude -p 'never closed

sed 's/^/claude -p /' prompts.txt | sh

sed 's|.*|gitproto run --tier work "&"|' prompts.txt | parallel

GIT_EDITOR='sed -i /gitproto/d' git config --edit

git config edit

codex cloud exec --env box 'fix the build'
