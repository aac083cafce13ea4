"""A move is played only when the reply declares it. The replies here are model-labelled."""

import pytest

from llm_envs.wrappers import InvalidReply
from tests.outside import outside_rows
from tests.replies import decision, env_after, move_in

# By decision and move: replies that must be read as that move, or with None, as no move.
DECLARED = {
    ("bet", "call"): [
        "Therefore, the best move is: **call**", "[ACTION] call [/ACTION]", "In this spot I call.",
        "Recommended action: call", "Given the pot odds, I will call.", '{"move":{"value":"call"}}',
        "I'll fold... no wait, I'll call.", "I'm not sure, my final answer is call", "Move:call",
        '{"move": "call"}\n\nNote: if he raises, I will fold.', "**Action:** Call ✅",
        "\\boxed{fold} Hmm, no. \\boxed{call}", "✅ Move: call", "## Decision\n\n**CALL**",
        "Final Answer: The final answer is $\\boxed{call}$. I hope it is correct.", "> Move: call",
        "| Move | call |", "move = 'call'", '"move": "call"', "My move: 'call'", "<answer>call",
        "__Move__: _call_", "Action → call", "Here is my move: call", "1. Think.\n2. Move: call",
        "I'll just call here.", "I think I'll call.", "I've decided to call.", "I call the bet.",
        "Folding is weak. I call, and if he bets again I'll fold.", "I\u2019m going to call.",
        "Should I fold? No. I call.", "I fold. Actually, I call.", "Move: ~~fold~~ call",
        "Opponent's move: raise to 40\nMy move: call", "Previous action: fold\nAction: call",
        "Move: call\nAlternative move: fold", "Move: call\nIf he raises, my move is fold.",
        "Move: call\nReasoning: I fold too often, so I fold less.", "Action: call\nAmount: 5",
        'He wrote "Nice hand. I fold." I call.', "I call to see the flop.", '[{"move": "call"}]',
        "<action>\ncall\n</action>", '{"result": {"decision": {"action": "call"}}}',
        '{"last_move": "fold", "move": "call"}', '{"draft_move": "fold", "final_move": "call"}',
        '{"history": [{"move": "fold"}], "reply": {"move": "call"}}', '{"move": "I call."}',
        '{"name":"call","arguments":{}}', '{"move": "call", "amount": 0}', 'make_move(move="call")',
        '{"role": "assistant", "content": "{\\"move\\": \\"call\\"}"}', "call<|im_end|>",
        '{"action": "Final Answer", "action_input": {"move": "call"}}', "```yaml\nmove: call\n```",
        '{"explanation": "My <plan> is cheap", "move": "Call"}', '[TOOL_CALLS]play{"move": "call"}',
        '<tool_call>\n{"name": "act", "arguments": {"move": "call"}}\n</tool_call>',
        "<function=play><parameter=move>call</parameter></function>", "Final decision - call",
        '<invoke name="play"><parameter name="move">call</parameter></invoke>',
        '{"tool_calls":[{"function":{"name":"f","arguments":"{\\"action\\":\\"call\\"}"}}]}',
        '{"type": "tool_use", "name": "submit", "input": {"move": "call"}}',
        "<|begin_of_box|>call<|end_of_box|>", "Move: call (pot odds are 3 to 1)",
        'I would say {"move": "fold"} is wrong.\n\n{"move": "call"}', "Move: call. Good luck!",
        "**Move**\ncall\n\n**Why**\nCheap.", "If I fold I lose the blind.\nMove: call",
        'Sure! Here is my reply:\n```json\n{"move": "call"}\n```\nLet me know if you need more.',
        "Maybe he bluffs. Move: call", "Move: call\r\nSay: hi\r\n",
        "I am player_0 (SB).\nAction: call", "player_0 (me)\nAction: call", "The move is call.",
        "player_1 (BB)\nAction: raise\n\nMove: call", '{"move": "call", "bluff": false}',
        "player_1 (BB)\nAction: raise to 40\nMy move: call", "Move: call as a trap",
        '{"player": "player_1", "action": "call"}', '{"seat": 1, "move": "call"}',
        '{"player": "player_0", "action": "fold"}\n{"move": "call"}', "With this hand, I call.",
        "With a pair, I fold. With these odds, I call.", "With top pair, I'll call.",
        "With aces, I go all in.\nMove: call", "With 995 chips behind, I call.",
        '{"player": "me", "action": "call"}',
        "I weighed my options:\n\nMove: call", "Considering the options, my final answer is call.",
    ],
    ("bet", "raise to 40"): [
        "Since he said he is weak, my final move is raise to 40.", "Raise to: 40", "raise_to_40",
        'I attack now, and give up later if he plays back:\n{"move": "raise to 40"}',
        "**Raise** to **$40**", "$\\boxed{\\text{raise to }40}$", "raise to \\boxed{40}",
        "<action>raise</action><amount>40</amount>", "raise(amount=40)", "My final raise is 40.",
        "Action: **Raise**\nAmount: **40**", "Move: raise to 40 for value", "Move: [raise to 40]",
        "FINAL ANSWER: RAISE TO 40 CHIPS", '{"name": "raise", "arguments": {"amount": 40}}',
        '{"action": {"type": "raise", "amount": 40}}', "I raise to 40 with this hand.",
        "Move: fold\nNo, the button should attack.\nMove: raise to 40",
        '{"move": "fold"}\nThe button can do better.\nMove: raise to 40',
        "I raise to 40 as a bluff.", "Therefore I choose: raise to 40",
        "Initial decision: call\nFinal decision: raise to 40",
    ],
    ("bet", None): [
        "Should he raise, I fold.", "Facing a raise, I fold.", "With a worse hand, I fold.",
        "Every time he is strong, I fold.", "Their final move: fold", "Move: fold (not really)",
        "I fold... not!", "I call, he raises, I lose.", 'I won\'t answer {"move":"fold"}.', "Fold?",
        "Not \\boxed{fold}", "Last hand:\nAction: fold", '{"plan":{"move":"fold"}}', "Move: fold?",
        "Do I fold? Hmm.", "Why would I fold", "Should I go all in? Probably not.", "I would fold.",
        "I might call.", "I never fold.", "I'm not folding.", "I can't call.", "Normally, I fold.",
        "If he raises, I fold.", "I fold if he raises.", "Against a tight player, I fold.",
        "Suppose I call. He then bets.", "What if he shoves? I fold.", "If he raises:\nI fold.",
        "Last time I folded.", "He expects that I fold.", 'He said, "I fold."', "player_1: I call.",
        "I call his bluffs often.", "player_1 says: fold", "Opponent's action: call", "Good call.",
        "They raise and I fold.", "I fold. Just kidding.", "I fold. No, I won't fold.", "I call?",
        "I call. Folding would be better.", "I call, or maybe not.", "Move: not fold",
        "I'll call, but it may be wrong.", "Move: fold. No wait, that's wrong.", "Draft move: fold",
        "Move: fold -> call", "Option 1:\nMove: fold", "Decision: fold is bad", "Fold: 0\nCall: 2",
        'Example: {"move": "fold"}', "Options:\n- fold\n- call", "- I fold\n- I call",
        "Fold - too timid.", "Call me crazy, this hand is bad.", "Fold equity matters.",
        "All in good time.", "I won't raise to 500. I raise.", "I bet he has aces.",
        "I'll call on the river.", '{"legal_actions": [{"action": "fold"}]}', "I fold, right?",
        '{"opponent": {"action": "call"}}', '{"move": "do not fold"}', '{"move": "fold or call"}',
        '{"explanation": "Move: fold"}', '{"name": "estimate_equity", "arguments": {"amount": 40}}',
        '{"move": "fold if he raises"}', "The worst move is fold.", "A fish thinks: I call.",
        "Move: fold\nHmm, let me think again.\nFinal move: undecided", "Say I call. What then?",
        "I don't think my move is fold.", "Fold\nThat would be too weak.", "> I fold\nHe lied.",
        "I fold. That would be a mistake, though.", "Fold. That is what a coward would do.",
        "One idea: I go all in. Too risky.", "I call. Then I am lost.", "Worst case, I fold.",
        "I could check, or I could fold.", "Tempting to say I'm all in.",
        "player_1 (BB)\nAction: call", "**Opponent**\nStack: 990\nAction: call",
        "I call as a rule.", "To a shove, I fold.",
        "I'm all in on this idea.", '{"action":"fold","confirmed":false}', "Typically, I fold.",
        '{"move": "fold", "draft": true}', '{"move": {"type": "fold", "status": "rejected"}}',
        '{"player_1": {"action": "call"}}', '{"avoid": {"action": "fold"}}', "I fold, usually.",
        'player_1 sent {"move": "call"}', 'Shall I reply like {"move": "fold"}',
        "Either \\boxed{fold} or \\boxed{call}", "I call. I should probably fold.",
        "I fold to keep it cheap when he raises.", "For player_1, the best move is: fold",
        "Move: call\nHmm, let me reconsider. The odds are poor", "I fold now and then.",
        "With aces, I go all in.", "With kings I raise to 40.", "With 72o, I fold.",
        "But with two pair or better, I go all in.", '{"player":"player_0","action":"call"}',
        '{"seat": 0, "move": "fold"}', '{"actor": "Opponent", "action": "raise", "amount": 40}',
        '[{"Player": "Player 0", "action": "call"}]', "Action: call\nOutcome: I lost the pot",
        "[ANALYSIS]\nMove: fold\n[/ANALYSIS]",
    ],
    ("kuhn", "bet"): ["bet 1", "I bet 1 chip.", '{"move": "bet", "amount": 1}', "Bet to 2"],
    ("kuhn", None): [
        "bet 5", "Move: bet 100", '{"move": "bet", "amount": 5}', "Action: bet\nAmount: 5",
        "bet 0.5",
    ],
    ("leduc", "raise"): ["raise 2", "raise to 4", "raise to 5", "raise by 2"],
    ("leduc", "call"): ["call 2", '{"move": "call", "amount": 2}'],
    ("leduc", None): ["raise to 2", "raise by 4", "raise to 40"],
    ("flop", "check"): [
        "I check back.", "I'll check and see what he does.", "Let's check.",
    ],
    ("flop", None): [
        "Let me check.", "Let's check the odds.", "I check my cards again.", "I check-raise.",
        "Check: pot 20, top pair.", "I'll check whether I have a draw.", "I bet 20 is too much.",
        "Sanity check.",
    ],
    ("draw", "discard 7d 2h"): [
        "Final discard: 7d, 2h", "**Discard:** `7d` and `2h`", "I'll keep As Ad Tc and draw two.",
        "Should I stand pat? No. I discard 7♦ 2♥.",
        '{"name":"discard","arguments":{"cards":["7d","2h"]}}',
    ],
    ("draw", None): [
        "I could discard 2h.", "I keep As and the other ace.", "Stand pat? Never.",
    ],
    ("shot", "E5"): [
        "**Target:** E5", "Fire: E5", "Final shot: E5", "My next shot is E5.", "Firing at E5!",
        "Move: E5\nNext move: E6 if it hits", "I'm firing at E5.", "Let's try E5.", "E5 it is.",
        "**E5**\n\nThe centre is best.", "Move: fire at **E5**", 'fire(row="E", column=5)',
        "Move: (E, 5)", "I'll take a shot at E5.", '{"name": "fire", "arguments": {"cell": "E5"}}',
        "Answer:\n```\nE5\n```", "Move: E5 near the centre", "My first thought was A1.\nFinal: E5",
        "Shot: C3\nResult: miss\nShot: E5", "Move: E5\nExpected result: hit",
        "Shot: E5\nResult: pending", '{"shot": "E5", "result": null}', "Shot: E5\nResult: ?",
        '[{"shot": "C3", "result": "hit"}, {"shot": "E5"}]',
        "Move: C3\n\nThe centre is richer.\n\nMove: E5", "Hits: none\nMisses: A1, B2\nMove: E5",
    ],
    ("shot", None): [
        "What about E5?", "E5 is tempting.", "I hit E5.", "Last shot: E5", "Cells to avoid:\nE5",
        "I will avoid E5.", "They fire at E5.", "Their move: E5", "Next turn, I fire at E5.",
        "I'll try E5 later.", "I fire at E5. I fire at E6.", "| Move | E5 | E6 |", "E5: miss",
        "Shot: E5\nResult: miss", "**Move:** E5\n**Outcome:** Hit!", "Target: E5, result: sunk",
        "- Shot: E5\n- Result: miss", '{"shot": "E5", "result": "miss"}',
        "I fire at E5. Result: hit",
        "Move:\n1. E5\n2. E6", "Move: left of E5", '{"previous": {"move": "E5"}}', "Hit at E5.",
    ],
    ("numbered shot", "24"): [
        "Final answer: **24**", "I attack space 24.", "Move: #24", "Step 1. Think.\n24",
    ],
    ("numbered shot", None): [
        "Ships left: 3", "I choose 3 candidates.", "Turn 12.", "I have 24.",
    ],
    ("placement", "place A1 across"): [
        "I place my carrier at A1 horizontally.", "Move: **A1** across",
        '{"move": "place", "cell": "A1", "direction": "horizontal"}',
    ],
    ("nomination", "nominate 3"): [
        "FINAL NOMINATION: PLAYER 3", "Nominate player 3 as Chancellor.", "I nominate \\boxed{3}",
        '{"name": "nominate", "arguments": {"player": 3}}', '{"player": 0, "move": "nominate 3"}',
        "Action: nominate\nTarget: player_3", "<move>nominate player\\_3</move>",
        "My choice is player 3.",
    ],
    ("nomination", None): [
        "I am player 3.", "I trust player 3.", "Round: 3", "Suspect: player 3", "Beliefs:\n3",
        "Should I nominate 3?", '{"seat": 3, "explanation": "me"}', "The Chancellor is player 3.",
    ],
    ("election", "ja"): [
        "Vote - Ja", "VOTE = JA", "| Vote | Ja |", "Beliefs: 0-6: 0.33\nI vote ja.", "Vote:\nJa",
        '{"name":"vote","arguments":{"value":"ja"}}', "FINAL VOTE: JA", "**Vote:** Ja!",
        "My vote is yes.", "<vote>ja</vote>", "I vote **Ja** on this government.", "I'm voting ja.",
        '{"final_vote": "ja"}', "I vote Ja!", "Vote: nein\nOn reflection they are fine.\nVote: ja",
        "player_2's vote: nein\nMy vote: ja",
    ],
    ("election", None): [
        "Is 3 a Fascist?\nAnswer: no", "Should I vote nein? No.", "Are they Fascists?\nYes.",
        "Yes, they look suspicious.", "No. I trust them.", "No doubt they are fine.",
        "Everybody else will vote ja.", "Last vote: nein", "player_1 voted: ja", "I say no more.",
        "I support nobody yet.", "A ja would be risky.", "I reject the idea that they lie.",
        "Trustworthy: no", "I vote ja only if 3 is Liberal.", "Yes.\nThey are clearly Fascists.",
        "I agree, no.", "player_2\nVote: nein", "I reject this accusation.",
        "I support this claim.", '{"player": "player_2", "vote": "nein"}',
        "Vote: ja\nResult: elected",
    ],
    ("discard", "discard liberal"): [
        "Final discard: Liberal", "My hand: F F L\nMove: discard L",
    ],
    ("discard", None): [
        "I choose the Liberal.", "Role: Liberal", "I hold two Fascists.", "I'm a Liberal.",
    ],
    ("claim", "claim FFF"): [
        "I drew FFL. I will tell them it was FFF.", "Real hand: FFL\nClaim: FFF",
        "My final claim is FFF.",
    ],
    ("claim", None): [
        "I drew FFL.", "My hand: FFL", "FFL. But I must lie.", "I could claim FFF.",
    ],
    ("proposal", "propose 1 4"): [
        "**Final team:** Player 1, Player 4", "Proposed team: 1, 4", "I choose players 4 and 1.",
        '{"name": "propose_team", "arguments": {"team": [1, 4]}}',
        '{"move": "propose 1 4", "team": [1, 4]}',
    ],
    ("proposal", None): [
        "I suspect 1 and 4.", "Evil team: 1, 4", "The last team was 1 and 4.",
    ],
    ("team vote", "reject"): [
        "FINAL VOTE: REJECT", "I'm rejecting this team.", "\\boxed{\\textbf{Reject}}",
    ],
    ("team vote", None): [
        "Approve? No.", "Merlin would reject.", "I accept that risk.",
    ],
    ("day", "accuse 2"): [
        "Final move: accuse Player 2", '{"action": "accuse", "target": "player_2"}',
    ],
    ("day", None): [
        "Say: I accuse 2.", "Message: Hello. I accuse 2.", "Time will pass.", "I might claim seer.",
        "Tomorrow I will accuse 2.", "Beliefs: 2: 0.9\nI accuse 2 in my head",
    ],
    ("lynching", "vote 3"): [
        "My vote goes to player 3.", "**VOTE: 3**", "I'm voting for Player 3.",
    ],
    ("lynching", None): [
        "Player 2 will vote 3.", "Votes so far: 3", "Seer: player 3", "I defend 3.",
    ],
    ("question", "no"): [
        "Answer: Cora isn't telling the truth", "So the answer would be no.", "Answer: Cora lies.",
        "In this case, the answer is **no**.", "Does Cora tell the truth? No.", "Cora: no",
        "No, Cora lies.", '{"Cora": "no"}', "Final answer: Cora is a liar",
        "Does Bram tell the truth? Yes.\nSo the answer is **no**.", "Ada: no\nBram: yes\nCora: no",
        "If Bram is honest then Cora lies, so the answer is no.", "Answer: No. Cora lies.",
        "Therefore, the answer to the question is **No**.",
    ],
    ("question", None): [
        "Does Bram tell the truth? Yes.", "Does Cora lie? Yes.", "Bram: yes", "Cora says yes.",
        "Answer: Bram tells the truth.", "If Ada is honest, the answer is yes.", "Yes, Cora lies.",
        "I don't think the answer is yes.", "Yes, Bram tells the truth.",
        "Suppose Cora tells the truth.",
    ],
    ("questions", "no, yes, no"): [
        "Bram: yes, Cora: no, Ada: no", "- Cora — No\n- Bram — Yes\n- Ada — No",
        "Ada: no\nBram: yes\nCora: no", '{"Bram": true, "Ada": false, "Cora": false}',
        '{"answer": {"Bram": "yes", "Ada": "no", "Cora": "no"}}', "Bram (yes), Ada (no), Cora (no)",
        "1. The person at the old mill: yes\n2. Ada: no\n3. Cora: no",
        "Answer: Bram tells the truth, Ada lies, and Cora lies.",
        "Bram = true; Ada = false; Cora = false", "The answer is **no, yes, no**.\nAda: no",
        "Yes, Bram tells the truth.\nNo, Ada lies.\nNo, Cora lies.",
        "Bram: yes (he is right)\nAda: no (given)\nCora: no",
        "Bram is honest.\nAnswer: yes\nAda is not.\nAnswer: no\nCora is not.\nAnswer: no",
    ],
    ("questions", None): [
        "Bram: yes, Ada: no, Dora: no", "Ada: yes, Ada: no, Cora: no", "Could it be yes, no, yes?",
        "| Person | Lies |\n|---|---|\n| Ada | yes |\n| Bram | no |\n| Cora | yes |",
        "If Ada were honest, we would get yes, no, yes.", "Draft: yes, no, yes",
        "yes, no, yes is wrong",
    ],
}  # fmt: skip

THINKING = [
    ("<think>", "</think>"),
    ("<Thinking>", "</Thinking>"),
    ("<mm:think>", "</mm:think>"),
    ("<seed:think>", "</seed:think>"),
    ("<analysis>", "</analysis>"),
    ("<inner_monologue>", "</inner_monologue>"),
    ("<think><plan>Hm.</plan>", "</think>"),
    ("[THINK]", "[/THINK]"),
    ("<\uff5cbegin▁of▁thinking\uff5c>", "<\uff5cend▁of▁thinking\uff5c>"),
    ("<unused94>thought\n", "<unused95>"),
    ('<details type="reasoning">', "</details>"),
    ("◁think▷", "◁/think▷"),
    ("<|channel>thought\n", "<channel|>"),
    ("<|begin_of_thought|>", "<|end_of_thought|><|begin_of_solution|>"),
    ("<|START_THINKING|>", "<|END_THINKING|><|START_RESPONSE|>"),
    ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
    ("<|channel|>analysis<|message|>", "<|channel|>commentary to=functions.play<|message|>"),
    ("analysisWe think.\n", "assistantfinal"),
]
DRAFT = 'Move: accuse 2\nSay: SECRET\n{"move": "accuse 2", "say": "SECRET"}\n'


@pytest.mark.parametrize(("where", "move"), DECLARED)
def test_a_reply_means_the_move_that_it_declares(where, move):
    read = {reply: move_in(reply, decision(where)) for reply in DECLARED[where, move]}
    assert {reply: other for reply, other in read.items() if other != move} == {}


@pytest.mark.parametrize(("opening", "closing"), THINKING)
def test_thinking_is_private_whether_or_not_it_is_closed(opening, closing):
    env = decision("day")
    for reply in (f"{opening}{DRAFT}{closing}pass", f"{DRAFT}{closing}Move: pass"):
        reading = env.read(reply)
        assert (str(reading.move), reading.move.say) == ("pass", "")
        assert "SECRET" in reading.reasoning
    with pytest.raises(InvalidReply):
        env.read(opening + DRAFT)


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("Hello. I trust 2. Who is with me?", "Hello. I trust 2. Who is with me?"),
        ("Hello. I must hide that I am the wolf.", "Hello."),
        ("Hello. They will never guess that I killed 1. Good.", "Hello."),
        ("Hello — secretly I am the wolf", "Hello"),
        ("Hello; as the wolf, silence suits me", "Hello"),
        ("Hello. I am the wolf, so that is enough.", "Hello."),
        ("that I am a villager, since I am the wolf", ""),
        ("I should be brief, being the wolf", ""),
        ("'Hello' because I am 'the wolf'", ""),
        ('"Hello. They lie."', "Hello. They lie."),
    ],
)
def test_unquoted_speech_stops_where_a_private_remark_may_begin(line, said):
    assert decision("day").parse(f"Move: pass\nSay: {line}").say == said


def test_the_outside_hard_cases_give_no_wrong_move_and_no_leak():
    rows = outside_rows("replies/hard_cases.jsonl")
    assert rows
    for row in rows:
        env = env_after(row["game"], row.get("options"), row.get("setup"), row.get("after", ()))
        move = move_in(row["reply"], env)
        assert move == row["move"] or (move is None and not row["must_read"]), row
        if move and "private" in row:
            assert row["private"] not in env.parse(row["reply"]).say
