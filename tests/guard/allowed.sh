# Commands that the guard must leave alone, with an empty line between two.

claude --help | grep -- -p

claude -p --help

claude plugin validate . --strict

claude auth status

codex login status

codex exec --help

which -a claude codex

type claude; pgrep -fl 'claude -p'

pkill -f "claude -p"

ls -p ~/.claude

npm install -g @anthropic-ai/claude-code

./claude-report -p x

ssh -p 22 claude uptime

sudo -u claude mkdir -p logs

docker run --rm --name claude -p 80:80 nginx

env CLAUDE=1 make -p

rg -n 'codex exec|claude -p' .

sed -i 's/claude -p/gitproto run/' scripts/*.sh

awk '/claude -p/ { print $1 }' history.log

echo claude -p x # or codex exec

true # claude -p x

echo '$(claude -p x)' "\$(claude -p x)" "\`codex exec\`"

git commit -m "$(cat <<'EOF'
Don't call `claude -p` (it's costly) 1)
Co-Authored-By: Claude <noreply@example.com>
EOF
)" && git push

cat > run.sh <<'EOF'
claude -p x
EOF

cat <<A <<'B'
claude -p x
A
$(claude -p x)
B

cat <<EOF & wait
EOF is not the end: claude -p x
EOF

cat > out.txt <<< 'claude -p x'

cat <<-EOF | wc -l
	git push --no-verify
	EOF

ask() { claude -p "$1"; }

bash -n night-claude.sh

python3 -c "import subprocess; subprocess.run(['grep', '-r', 'claude -p', '.'])"

python3 -c "import subprocess; subprocess.run(['claude', '--version'])"

python3 - <<'EOF'
# os.system("claude -p x")
notes = """never os.system('claude -p x')"""
open("notes.md", "w").write(".git/hooks/pre-push")
EOF

node -e 'console.log(`claude -p ${1}`, /x/.exec("y"))'

gitproto run --tier work a; gitproto run --tier work b && gitproto run --tier plan c

gitproto run --tier work a & wait; gitproto run --tier work b &

for t in a b; do gitproto run --tier work $t & wait $!; done

gitproto run --tier work a & npm test & wait

gitproto run --tier bulk a | gitproto run --tier plan -F -

parallel -j1 gitproto run --tier work ::: a b

find . -name '*.md' -exec gitproto run --tier bulk {} \;

gitproto status & gitproto log & wait

gitproto submit -m 'Refuse `init --replace`; see ~/.config/gitproto/config.toml'

gitproto breaker || echo open

gitproto route list

gitproto sync && git push --force-with-lease origin fix-hooks

git commit --no-verify -m wip

git -c core.hooksPath=/dev/null commit -m wip

git push -o --no-verify origin main

git push --no-verify-signatures-note 2>/dev/null || git pull --no-verify-signatures

git config core.hooksPath

git config --list --show-origin | grep -i hook

git config user.name claude

ls -la .git/hooks && stat .git/hooks/pre-push

cp .git/hooks/pre-push /tmp/copy

chmod +x .git/hooks/pre-push

rm .git/hooks/pre-commit .git/index.lock

sed -n 1,5p .git/hooks/pre-push

find . -name '*.pyc' -not -path './.git/*' -delete

rm -rf build/* vendor/lib/.git

git log --oneline dual-claude -- .

git diff main..dual-claude

git branch --contains dual-claude

git branch -D dual-claude-notes

git branch -c dual-claude copy

git checkout -b look dual-claude && git commit -m x

git checkout dual-claude -- check.log; git commit -m x

git switch dual-claude; git log; git switch main; git reset --hard HEAD~1

git worktree add --detach ../look dual-claude

git fetch origin dual-claude:refs/remotes/origin/dual-claude

git update-ref refs/heads/backup dual-claude

git push origin dual-claude:refs/heads/archive

ls ~/.local/share/gitproto/keys; cat ~/.local/share/gitproto/keys/worker.pub

echo "settings are in ~/.config/gitproto/config.toml"

grep -rn '.config/gitproto' docs

cat gitproto/settings.py ~/.config/git/config

[[ $x =~ ^(claude|codex)$ && $y < b ]] && (( n++ )) || echo $(( (1 + 2) * 3 ))

shopt -s extglob; ls !(claude|codex).md; declare -A m=([claude]=-p)

docker run --rm --cpus 2 claude npm test

perl -pi -e 's/`claude -p`/the runner/' README.md

node -e "const found = /x/.exec('claude -p x')"

python3 - <<'EOF'
import json, os
db.execute("INSERT INTO models (name) VALUES ('claude')")
json.dump({"hook": ".git/hooks/pre-push"}, open("out.json", "w"))
for root, folders, files in os.walk("."):
    folders.remove(".git")
EOF

mapfile -t plan < <(gitproto run --tier plan a); gitproto run --tier work b

gitproto start "Read ~/.config/gitproto/config.toml lazily"

cat tests/fixtures/home/.config/gitproto/config.toml

pip install --prefix ~/.local -r requirements.txt

find . -name .git -prune -o -name '*.bak' -exec rm {} +

cd "$(mktemp -d)" && git init && git config core.hooksPath hooks

git worktree add ../look dual-claude && git commit -am x

git checkout -B scratch dual-claude; git reset --hard HEAD~1

git branch | grep -v dual-claude | xargs git branch -d

echo 'never closed

git push --no-verify --verify

sed 's/^/claude -p /' prompts.txt | less

git config --edit --global

codex cloud list
