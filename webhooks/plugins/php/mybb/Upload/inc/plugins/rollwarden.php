<?php

declare(strict_types=1);

use Rollwarden\Core\Editor;
use Rollwarden\Core\Plugin;

if (!defined('IN_MYBB')) {
    die('This file cannot be accessed directly.');
}

require_once __DIR__ . '/rollwarden/core/load.php';
require_once __DIR__ . '/rollwarden/MyBB.php';

const ROLLWARDEN_HOOKS = [
    'rollwarden_keep_apart' => ['datahandler_post_validate_post'],
    'rollwarden_post_created' => ['datahandler_post_insert_post_end', 'datahandler_post_insert_thread_end'],
    'rollwarden_post_edited' => ['datahandler_post_update_end', 'datahandler_post_insert_merge'],
    'rollwarden_posts_changed' => [
        'class_moderation_delete_post',
        'class_moderation_soft_delete_posts',
        'class_moderation_restore_posts',
        'class_moderation_approve_posts',
    ],
    'rollwarden_threads_changed' => [
        'class_moderation_delete_thread',
        'class_moderation_soft_delete_threads',
        'class_moderation_restore_threads',
        'class_moderation_approve_threads',
    ],
    'rollwarden_posts_merged' => ['class_moderation_merge_posts'],
    'rollwarden_posts_moved' => ['class_moderation_split_posts', 'class_moderation_merge_threads'],
    'rollwarden_add_button' => ['pre_output_page'],
];

foreach (ROLLWARDEN_HOOKS as $rollwarden_function => $rollwarden_hooks) {
    foreach ($rollwarden_hooks as $rollwarden_hook) {
        $plugins->add_hook($rollwarden_hook, $rollwarden_function);
    }
}

/** @return array<string, string> */
function rollwarden_info(): array
{
    return [
        'name' => 'Rollwarden',
        'description' => 'Sends posts to Rollwarden, the referee for play-by-post games, and publishes its replies.',
        'website' => '',
        'author' => 'Rollwarden',
        'authorsite' => '',
        'version' => Plugin::VERSION,
        'compatibility' => '18*',
    ];
}

function rollwarden_plugin(): Plugin
{
    static $plugin;
    if ($plugin === null) {
        $plugin = new Plugin(new Rollwarden\MyBB());
        register_shutdown_function([$plugin, 'finish']);
    }
    return $plugin;
}

function rollwarden_install(): void
{
    global $db;
    if ($db->type === 'sqlite') {
        flash_message('Rollwarden was not installed: it needs a board on MySQL, MariaDB or PostgreSQL. On SQLite, MyBB
            gives the numbers of purged posts to new ones, which would pass for edits and get no dice.', 'error');
        admin_redirect('index.php?module=config-plugins');
    }
    rollwarden_plugin()->install();
}

function rollwarden_activate(): void
{
    rollwarden_plugin()->install();
}

function rollwarden_is_installed(): bool
{
    global $db;
    return (bool) $db->table_exists('rollwarden_notes');
}

function rollwarden_uninstall(): void
{
    rollwarden_plugin()->uninstall();
}

/** Merged into the post before it, a tag would count as added by an edit, and a master's command would be refused. */
function rollwarden_keep_apart(PostDataHandler $handler): void
{
    global $mybb;
    if ($handler->method !== 'insert' || !Editor::mayHoldTag((string) $handler->data['message'])) {
        return;
    }
    $wouldMerge = $handler->verify_post_merge(true) !== true;
    $mybb->settings['postmergemins'] = 0;
    // MyBB has just waived the flood delay, because it expected to merge.
    if ($wouldMerge && empty($handler->data['savedraft'])) {
        $handler->verify_post_flooding();
    }
}

function rollwarden_post_created(PostDataHandler $handler): void
{
    rollwarden_plugin()->watcher->written((int) $handler->pid);
}

function rollwarden_post_edited(PostDataHandler $handler): void
{
    global $mybb;
    rollwarden_plugin()->watcher->written((int) ($handler->pid ?: $handler->data['pid']), (int) $mybb->user['uid']);
}

/** @param array<int|string>|int|string $ids */
function rollwarden_posts_changed($ids): void
{
    rollwarden_plugin()->watcher->postsChanged($ids);
}

/** @param array<int|string>|int|string $ids */
function rollwarden_threads_changed($ids): void
{
    rollwarden_plugin()->watcher->threadsChanged($ids);
}

/**
 * The oldest post takes the text of the others, which are deleted. As the moderator's edit, it rolls nothing.
 *
 * @param array<string, mixed> $merge
 */
function rollwarden_posts_merged(array $merge): void
{
    global $mybb;
    foreach ($merge['pids'] as $id) {
        rollwarden_plugin()->watcher->written((int) $id, (int) $mybb->user['uid']);
    }
}

/** @param array<string, mixed> $move */
function rollwarden_posts_moved(array $move): void
{
    rollwarden_plugin()->watcher->postsChanged($move['pids'] ?? []);
    rollwarden_plugin()->watcher->threadsChanged($move['mergetid'] ?? []);
}

/** The editor starts when the page is ready, so a script at its end is in time, and no template has to be changed. */
function rollwarden_add_button(string $page): string
{
    global $lang;
    $end = strripos($page, '</body>');
    if ($end === false || strpos($page, 'opt_editor') === false) {
        return $page;
    }
    $label = json_encode(Editor::label((string) $lang->settings['htmllang']));
    $tags = json_encode([Editor::OPENING, Editor::CLOSING]);
    $css = Editor::sceditorCss();
    $script = Editor::sceditorScript();
    $button = <<<HTML
<style>$css</style>
<script>
if (window.opt_editor && window.jQuery && jQuery.sceditor) {
    jQuery.sceditor.command.set("roll", {
        tooltip: $label,
        txtExec: $tags,
        exec: function () { this.insertText.apply(this, $tags); }
    });
    opt_editor.toolbar += "|roll";
}
$script
</script>
HTML;
    return substr_replace($page, $button, $end, 0);
}
