<?php

declare(strict_types=1);

namespace Rollwarden;

use Rollwarden\Core\Board;
use Rollwarden\Core\Member;
use Rollwarden\Core\Post;
use Rollwarden\Core\Refusal;

final class MyBB implements Board
{
    private const REGISTERED = 2;

    public function software(): string
    {
        global $mybb;
        return "MyBB $mybb->version";
    }

    public function endpoint(): string
    {
        global $mybb;
        return "{$mybb->settings['bburl']}/rollwarden.php";
    }

    public function tablePrefix(): string
    {
        return TABLE_PREFIX;
    }

    public function usesMysql(): bool
    {
        global $db;
        return strpos($db->type, 'mysql') === 0;
    }

    public function query(string $sql): array
    {
        global $db;
        $result = $this->run($sql);
        $rows = [];
        while ($row = $db->fetch_array($result)) {
            $rows[] = $row;
        }
        return $rows;
    }

    public function execute(string $sql): int
    {
        global $db;
        $this->run($sql);
        return (int) $db->affected_rows();
    }

    public function posts(array $ids): array
    {
        global $mybb;
        $rows = $this->query('SELECT p.pid AS id, p.tid AS thread_id, p.fid AS category_id, p.uid AS author_id,
                p.dateline AS written, p.username, p.message, p.visible, t.subject, t.visible AS thread_visible
            FROM ' . TABLE_PREFIX . 'posts p JOIN ' . TABLE_PREFIX . 'threads t ON t.tid = p.tid
            WHERE p.pid IN (' . implode(',', $ids) . ')');
        return array_map(function (array $row) use ($mybb): Post {
            // 1 is shown, 0 awaits approval, -1 is deleted, and -2 is a draft.
            $states = [(int) $row['visible'], (int) $row['thread_visible']];
            $state = Post::stateOf(in_array(-1, $states, true), $states === [1, 1]);
            $url = "{$mybb->settings['bburl']}/showthread.php?pid={$row['id']}#pid{$row['id']}";
            return new Post($row, $state, $row['subject'], $row['username'], $row['message'], $url);
        }, $rows);
    }

    public function member(int $id): ?Member
    {
        global $cache;
        $account = $this->account($id);
        if ($account === null) {
            return null;
        }
        $ids = explode(',', "{$account['usergroup']},{$account['additionalgroups']}");
        $groups = array_intersect_key($cache->read('usergroups'), array_flip($ids));
        $staff = array_filter($groups, fn (array $group): bool => $group['cancp'] || $group['issupermod']);
        return new Member($id, $account['username'], array_column($groups, 'title'), (bool) $staff);
    }

    public function addMember(string $name, string $email): ?int
    {
        require_once MYBB_ROOT . 'inc/datahandlers/user.php';
        require_once MYBB_ROOT . 'inc/functions_user.php';
        $handler = new \UserDataHandler('insert');
        $handler->set_data([
            'username' => $name,
            'email' => $email,
            'password' => 'Aa1' . bin2hex(random_bytes(12)),
            'usergroup' => self::REGISTERED,
            'regdate' => TIME_NOW,
            'options' => ['receivepms' => 0, 'allownotices' => 0, 'hideemail' => 1],
        ]);
        $handler->validate_user();
        // The board's rules for people, such as profile fields that must be filled in, do not hold for the bot.
        if (array_intersect_key($handler->errors, ['username_exists' => 1, 'banned_username' => 1])) {
            return null;
        }
        $handler->errors = [];
        return (int) $handler->insert_user()['uid'];
    }

    public function removeMember(int $id): void
    {
        require_once MYBB_ROOT . 'inc/datahandlers/user.php';
        (new \UserDataHandler('delete'))->delete_user([$id], 0);
    }

    public function reply(Member $bot, int $threadId, string $text): int
    {
        global $mybb;
        $thread = get_thread($threadId);
        if (!$thread || (int) $thread['visible'] < 0 || strpos((string) $thread['closed'], 'moved') === 0) {
            throw Refusal::gone();
        }
        if ($thread['closed'] || !get_forum($thread['fid'], 1)['open']) {
            throw Refusal::locked();
        }
        $this->become($bot);
        foreach (['postmergemins', 'maxmessagelength', 'minmessagelength'] as $setting) {
            $mybb->settings[$setting] = 0;
        }
        require_once MYBB_ROOT . 'inc/datahandlers/post.php';
        $handler = new \PostDataHandler('insert');
        $handler->admin_override = true;
        $handler->set_data([
            'tid' => $threadId,
            'fid' => (int) $thread['fid'],
            'subject' => '',
            'icon' => 0,
            'uid' => $bot->id,
            'username' => $bot->name,
            'message' => $text,
            'ipaddress' => my_inet_pton(get_ip()),
            'posthash' => '',
            'savedraft' => 0,
            'options' => ['signature' => 0, 'disablesmilies' => 1, 'subscriptionmethod' => ''],
        ]);
        if (!$handler->validate_post()) {
            throw Refusal::byBoard($handler->get_friendly_errors());
        }
        $post = $handler->insert_post();
        if ((int) $post['visible'] === 0) {
            require_once MYBB_ROOT . 'inc/class_moderation.php';
            (new \Moderation())->approve_posts([$post['pid']]);
        }
        return (int) $post['pid'];
    }

    public function hasReply(Member $bot, int $threadId, string $marker): bool
    {
        return (bool) $this->query('SELECT pid FROM ' . TABLE_PREFIX . "posts
            WHERE tid = $threadId AND uid = $bot->id AND message LIKE '%$marker%'");
    }

    public function message(Member $bot, Member $to, string $subject, string $text): void
    {
        $this->become($bot);
        if (!$this->account($to->id)['receivepms'] || !user_permissions($to->id)['canusepms']) {
            throw Refusal::takesNoMessages();
        }
        require_once MYBB_ROOT . 'inc/datahandlers/pm.php';
        $handler = new \PMDataHandler();
        $handler->admin_override = true;
        $handler->set_data([
            'subject' => $subject,
            'message' => $text,
            'icon' => -1,
            'fromid' => $bot->id,
            'toid' => [$to->id],
            'ipaddress' => my_inet_pton(get_ip()),
            'do' => '',
            'pmid' => '',
            'saveasdraft' => 0,
            'options' => ['signature' => 0, 'disablesmilies' => 1, 'savecopy' => 0, 'readreceipt' => 0],
        ]);
        if (!$handler->validate_pm()) {
            throw Refusal::byBoard($handler->get_friendly_errors());
        }
        $handler->insert_pm();
    }

    public function facts(): array
    {
        global $mybb;
        return ['private_messages' => (bool) $mybb->settings['enablepms']];
    }

    /** @return mixed the driver's result */
    private function run(string $sql)
    {
        global $db;
        $result = $db->write_query($sql, 1);
        // The pgsql driver gives a result even for a failure.
        if ($db->type === 'pgsql' && $db->error_string($result)) {
            throw new \RuntimeException($db->error_string($result));
        }
        if (!$result) {
            throw new \RuntimeException((string) $db->error_string());
        }
        return $result;
    }

    /** @return array<string, mixed>|null */
    private function account(int $id): ?array
    {
        return $this->query('SELECT * FROM ' . TABLE_PREFIX . "users WHERE uid = $id")[0] ?? null;
    }

    /** The endpoint has no session, and MyBB's handlers and other plugins expect a user. */
    private function become(Member $bot): void
    {
        global $mybb;
        $mybb->user = $this->account($bot->id);
        $mybb->usergroup = usergroup_permissions("{$mybb->user['usergroup']},{$mybb->user['additionalgroups']}");
    }
}
