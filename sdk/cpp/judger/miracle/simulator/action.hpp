// What a camp can do in its round, and the answer that it gets.
#pragma once

#include <cstdint>
#include <string>

#include "../board.hpp"
#include "../cards.hpp"

namespace judger::miracle::detail {

// Four bytes. It can hold an illegal action too, which the rules then refuse.
class Action {
  public:
    enum Kind { Summon, Move, Attack, UseOnCell, UseOnUnit, EndRound, Surrender };

    Action() = default;  // like an int, it has no value until it is given one

    // These take what the client's calls of the same names take.
    static Action summon(Creature type, int level, Pos position) {
        return {Summon, card_code(type, 1 <= level && level <= 3 ? level : 0), pack(position)};
    }
    static Action move(int mover, Pos position) { return {Move, pack(mover), pack(position)}; }
    static Action attack(int attacker, int target) { return {Attack, pack(attacker), pack(target)}; }
    static Action use(int artifact_id, Pos target) { return {UseOnCell, pack(artifact_id), pack(target)}; }
    static Action use(int artifact_id, int unit_id) { return {UseOnUnit, pack(artifact_id), pack(unit_id)}; }
    static Action end_round() { return {EndRound, 0, 0}; }
    static Action surrender() { return {Surrender, 0, 0}; }

    Kind kind() const { return static_cast<Kind>(bits_ >> 29); }
    int actor() const { return bits_ >> 16 & NO_ID; }  // the id of the mover, the attacker or the artifact
    int target() const { return bits_ & 0xffff; }      // the id that Attack or UseOnUnit aims at
    Creature creature() const { return static_cast<Creature>(actor() >> 2); }  // of a Summon
    int level() const { return actor() & 3; }                                  // of a Summon

    // Of a Summon, a Move or UseOnCell.
    Pos position() const {
        const int code = target();
        if (code < OFF_GRID) return cell_at(code);
        const int x = (code >> 7 & 127) - 64, y = (code & 127) - 64;
        return {x, y, -x - y + (code >= NO_CELL)};
    }

    bool operator==(Action other) const { return bits_ == other.bits_; }
    bool operator!=(Action other) const { return bits_ != other.bits_; }

    // The rest is for the rules, which work with a cell's index and not its position.

    static constexpr int NO_ID = 0x1fff;     // each unit costs mana, so a game's ids stay below 1000
    static constexpr int OFF_GRID = 0x8000;  // with x and y in the low bits, for the sake of the log
    static constexpr int NO_CELL = 0xc000;   // the same, if x + y + z is not 0

    constexpr Action(Kind kind_, int actor_, int target_)
        : bits_(static_cast<std::uint32_t>(kind_) << 29 |
                static_cast<std::uint32_t>(actor_ << 16 | target_)) {}

    int cell() const { return target(); }

    // The same action, on the cell with an index that much higher.
    Action plus(int cells) const {
        Action further;
        further.bits_ = bits_ + static_cast<std::uint32_t>(cells);
        return further;
    }

  private:
    std::uint32_t bits_;

    static int pack(int id) { return 0 <= id && id < NO_ID ? id : NO_ID; }

    static int pack(Pos pos) {
        const bool is_cell = 1LL * pos.x + pos.y + pos.z == 0;
        if (is_cell && GRID.has(pos)) return cell_index(pos);
        return (is_cell ? OFF_GRID : NO_CELL) | (std::clamp(pos.x, -64, 63) + 64) << 7 |
               (std::clamp(pos.y, -64, 63) + 64);
    }
};

// Such as "move 3 to [-5,5,0]".
inline std::string to_string(Action action) {
    const std::string actor = std::to_string(action.actor()), target = std::to_string(action.target());
    const std::string position = miracle::to_string(action.position());
    switch (action.kind()) {
        case Action::Summon:
            return "summon " + (name(action.creature()) + (" " + std::to_string(action.level()))) + " at " +
                   position;
        case Action::Move: return "move " + actor + " to " + position;
        case Action::Attack: return "attack " + target + " with " + actor;
        case Action::UseOnCell: return "use the artifact at " + position;
        case Action::UseOnUnit: return "use the artifact on " + target;
        case Action::EndRound: return "end the round";
        default: return "surrender";
    }
}

inline std::ostream& operator<<(std::ostream& out, Action action) { return out << to_string(action); }

// True if the action was accepted. If not, code() names the kind of fault and reason() explains it.
class Outcome {
  public:
    constexpr Outcome() = default;
    constexpr Outcome(const char* code_text, const char* reason_text)
        : code_(code_text), reason_(reason_text) {}

    explicit operator bool() const { return !code_; }
    std::string code() const { return code_ ? code_ : ""; }
    std::string reason() const { return reason_ ? reason_ : ""; }

  private:
    const char* code_ = nullptr;
    const char* reason_ = nullptr;
};

inline std::ostream& operator<<(std::ostream& out, Outcome outcome) {
    return outcome ? out << "accepted" : out << "refused (" << outcome.code() << "): " << outcome.reason();
}

}  // namespace judger::miracle::detail
