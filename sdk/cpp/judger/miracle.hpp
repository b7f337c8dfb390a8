// Write a Miracle bot in C++17: derive from AiClient, override play(), and call run() (docs/cpp.md).
#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "clock.hpp"
#include "connection.hpp"
#include "miracle/simulator/game.hpp"
#include "miracle/state.hpp"
#include "params.hpp"

namespace judger::miracle {

using judger::param;

// Highlights a cell in the replay viewer during this round. `color` is a CSS colour.
inline void mark(Pos cell, const std::string& label = "", const std::string& color = "") {
    using judger::detail::quote;
    std::fprintf(stderr, "@judger {\"mark\":%s,\"label\":%s,\"color\":%s}\n", to_string(cell).c_str(),
                 quote(label).c_str(), quote(color).c_str());
}

// Shows a line of text beside the board during this round.
inline void note(const std::string& text) {
    std::fprintf(stderr, "@judger {\"note\":%s}\n", judger::detail::quote(text).c_str());
}

class AiClient {
  public:
    ArtifactType artifact = ArtifactType::HolyLight;
    std::array<Creature, 3> creatures{Creature::Archer, Creature::Swordsman, Creature::VolcanoDragon};

    int my_camp;
    int round = 0;
    Map map = detail::empty_map();  // each action replaces map.units, so keep copies or ids, not references
    std::array<Player, 2> players{};

    // Waits for the judger to name the camp.
    AiClient() : my_camp(detail::Json::parse(read_text()).field("camp").number) {
        clock_.start(detail::INIT_SECONDS);
    }
    virtual ~AiClient() = default;

    // Override this to set `artifact` and `creatures`.
    virtual void choose_cards() { init(); }

    // Override this to play one round.
    virtual void play() { end_round(); }

    // Plays the whole match. Calls init() and end_round() if choose_cards() and play() did not.
    [[noreturn]] void run() {
        choose_cards();
        if (!sent_deck_) init();
        for (;;) {
            update_game_info();
            play();
            end_round();
        }
    }

    // Waits for the next state, and puts it in `map`, `players` and `round`.
    void update_game_info() {
        const bool is_first = text_.empty();
        text_ = read_text();
        const detail::Json state = detail::Json::parse(text_);
        if (is_first || state.field("round").number != round) clock_.start(detail::ROUND_SECONDS);
        round = state.field("round").number;
        detail::update_map(map, state.field("map"));
        for (int camp : {0, 1}) detail::update_player(players[camp], state.field("players")[camp]);
        ledger_.record(round, map, players);
        refused_.reset();
    }

    // Seconds left on this round's clock.
    double time_left() const { return clock_.left(); }

    // The seconds that this round's clock began with.
    double time_limit() const { return clock_.limit(); }

    // The value that this bot was given for `key`, as in `mybot,threat=0.5`, or else `fallback`.
    template <class Value>
    static auto param(std::string_view key, Value fallback) {
        return judger::param(key, fallback);
    }

    // The newest state, as a game of your own to try actions on. Include judger/miracle/simulator.hpp.
    detail::Simulator simulator() const {
        if (text_.empty()) throw std::logic_error("There is no state yet: call simulator() in play().");
        return {detail::StateMessage(text_), ledger_};
    }

    // Sends the deck. One with a creature twice, or an Inferno, loses.
    void init() {
        using judger::detail::quote;
        std::string deck;
        for (const Creature creature : creatures) deck += (deck.empty() ? "" : ",") + quote(name(creature));
        send("init", "\"artifacts\":[" + quote(name(artifact)) + "],\"creatures\":[" + deck + "]");
        sent_deck_ = true;
        clock_.stop();
    }

    // These read the next state, and tell whether the action was accepted. If not, refusal() says why.

    bool summon(Creature type, int level, Pos position) {
        return act(detail::Action::summon(type, level, position), "summon",
                   "\"position\":" + to_string(position) + ",\"type\":\"" + name(type) +
                       "\",\"level\":" + std::to_string(level));
    }

    bool move(int mover, Pos position) {
        return act(detail::Action::move(mover, position), "move",
                   "\"mover\":" + std::to_string(mover) + ",\"position\":" + to_string(position));
    }

    bool attack(int attacker, int target) {
        return act(detail::Action::attack(attacker, target), "attack",
                   "\"attacker\":" + std::to_string(attacker) + ",\"target\":" + std::to_string(target));
    }

    bool use(int artifact_id, Pos target) {
        return use_on(detail::Action::use(artifact_id, target), artifact_id, to_string(target));
    }

    bool use(int artifact_id, int unit_id) {
        return use_on(detail::Action::use(artifact_id, unit_id), artifact_id, std::to_string(unit_id));
    }

    // Plays one of the simulator's actions. The outcome is true if it was accepted, and says why if not.
    detail::Outcome perform(detail::Action action) {
        using Kind = detail::Action::Kind;
        switch (action.kind()) {
            case Kind::Summon: summon(action.creature(), action.level(), action.position()); break;
            case Kind::Move: move(action.actor(), action.position()); break;
            case Kind::Attack: attack(action.actor(), action.target()); break;
            case Kind::UseOnCell: use(action.actor(), action.position()); break;
            case Kind::UseOnUnit: use(action.actor(), action.target()); break;
            case Kind::EndRound: end_round(); break;
            case Kind::Surrender: surrender(); break;
        }
        return refusal();
    }

    // The outcome of your latest action. The judger sends no reason, so the simulator's rules find it.
    detail::Outcome refusal() const {
        if (!refused_) return {};
        if (ended_round_ == round) {
            return {"round over", "You have ended this round, so the action was not sent."};
        }
        const detail::Outcome outcome = simulator().check(*refused_);
        return outcome ? detail::Outcome{"unknown", "The judger refused an action that our rules allow."}
                       : outcome;
    }

    // These read no state. Until the next round, further actions are not sent.

    void end_round() { finish("endround"); }
    void surrender() { finish("surrender"); }

    // Queries. They return copies, which stay valid after an action.

    std::optional<Unit> get_unit_by_id(int id) const {
        if (const Unit* unit = detail::find_unit(map.units, id)) return *unit;
        return std::nullopt;
    }

    std::optional<Unit> get_unit_by_pos(Pos pos, bool flying) const {
        for (const Unit& unit : map.units) {
            if (unit.pos == pos && unit.flying == flying) return unit;
        }
        return std::nullopt;
    }

    std::vector<Unit> get_units_by_camp(int camp) const {
        std::vector<Unit> units;
        for (const Unit& unit : map.units) {
            if (unit.camp == camp) units.push_back(unit);
        }
        return units;
    }

    // Its spawn points, free or not: those at home, then those of its barracks.
    std::vector<Pos> get_summon_pos_by_camp(int camp) const {
        std::vector<Pos> points = map.miracles.at(camp).summon_pos_list;
        for (const Barrack& barrack : map.barracks) {
            if (barrack.camp != camp) continue;
            points.insert(points.end(), barrack.summon_pos_list.begin(), barrack.summon_pos_list.end());
        }
        return points;
    }

    // Whether it could hit that enemy from where it stands, whatever its readiness.
    static bool can_attack(const Unit& attacker, const Unit& target) {
        return (attacker.atk_flying || !target.flying) && can_hit(attacker, target.camp, target.pos);
    }

    static bool can_attack(const Unit& attacker, const Miracle& target) {
        return can_hit(attacker, target.camp, target.pos);
    }

    // The cells that it could move to, nearest first, whatever its readiness.
    std::vector<Pos> reachable(const Unit& unit) const {
        std::set<Pos> closed{unit.pos}, stops;
        for (const Unit& other : map.units) {
            if (other.flying == unit.flying) closed.insert(other.pos);
            if (other.camp == unit.camp) continue;
            stops.insert(other.pos);
            if (other.flying != unit.flying) continue;
            for (const Pos direction : DIRECTIONS) stops.insert(other.pos + direction);
        }
        std::vector<Pos> cells, frontier{unit.pos};
        for (int step = 0; step < unit.max_move; ++step) {
            std::vector<Pos> next;
            for (const Pos from : frontier) {
                for (const Pos direction : DIRECTIONS) {
                    const Pos to = from + direction;
                    if (!on_board(to) || (!unit.flying && is_abyss(to))) continue;
                    if (!closed.insert(to).second) continue;
                    cells.push_back(to);
                    if (!stops.count(to)) next.push_back(to);
                }
            }
            frontier = next;
        }
        return cells;
    }

  private:
    std::string text_;  // of the newest state
    Clock clock_;
    detail::Ledger ledger_;
    std::optional<detail::Action> refused_;  // the latest action, unless it was accepted
    bool sent_deck_ = false;
    int ended_round_ = -1;

    static bool can_hit(const Unit& attacker, int camp, Pos pos) {
        const int away = cube_distance(attacker.pos, pos);
        return attacker.atk > 0 && attacker.camp != camp && attacker.atk_range[0] <= away &&
               away <= attacker.atk_range[1];
    }

    void send(const std::string& operation, const std::string& parameters) const {
        send_text("{\"player\":" + std::to_string(my_camp) + ",\"round\":" + std::to_string(round) +
                  ",\"operation_type\":\"" + operation + "\",\"operation_parameters\":{" + parameters + "}}");
    }

    bool act(detail::Action action, const std::string& operation, const std::string& parameters) {
        const std::string before = text_;
        if (ended_round_ != round) {
            send(operation, parameters);
            update_game_info();
        }
        // Every accepted action changes the state, and a refused one never does.
        if (text_ == before) refused_ = action;
        return !refused_;
    }

    bool use_on(detail::Action action, int artifact_id, const std::string& target) {
        return act(action, "use", "\"card\":" + std::to_string(artifact_id) + ",\"target\":" + target);
    }

    void finish(const std::string& operation) {
        refused_.reset();
        if (ended_round_ == round) return;
        send(operation, "");
        ended_round_ = round;
        clock_.stop();
    }
};

}  // namespace judger::miracle
