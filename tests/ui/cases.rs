// Every case, in the order of the manual.

cases! {
    effects: "Effects are write-only in scripts" {
        read_into_a_local
        read_in_a_comparison
        read_in_arithmetic
        read_as_an_argument
        read_by_a_method
        read_in_a_match
        read_in_a_format_string
        read_through_an_element
        read_through_get
        read_in_a_closure
        read_in_a_function
        add_with_plus_equals
        assign
    }
    state: "Scripts change nothing" {
        assign
        change_another_entity
        send_to_state
        let_mut_total
        mut_pattern
        assign_to_a_local
        mutable_borrow
        unsafe_block
    }
    sends: "Sends" {
        to_a_local
        without_self
        to_a_value
        as_a_comparison
        key_missing_for_an_effect
        key_misplaced_for_an_effect
        wrong_type
    }
    accumulators: "Accumulators" {
        read_in_its_loop
        send_in_second_block
        send_after_its_loop
        add_with_plus_equals
        key_missing
        key_misplaced
        misspelt_combinator
        count
        result_may_be_missing
        type_does_not_fit
        average_of_integers
        key_has_no_order
        same_name_twice
    }
    loops: "Loops end, and have no order" {
        break_at_first_match
        return_at_first_match
        question_mark
        continue_to_an_outer_loop
        while_loop
        endless_loop
        endless_range
        unknown_length
        not_an_entity
        type_in_capitals
        indexed_without_a_condition
        indexed_by_another_shape
        indexed_with_other_types
    }
    closures: "Closures only compute values" {
        send
        accum_loop
        do_an_action
        world
    }
    updates: "An update touches one entity" {
        send
        accum_loop
        do_an_action
        loop_over_a_type
        get_another_entity
        assign_to_an_effect
        change_an_effect
        self_as_a_value
        without_a_type
    }
    world: "`world`" {
        misspelt_call
        host_call
        as_a_value
        spawn_has_no_value
        despawn_a_view
    }
    items: "Scripts, updates and actions" {
        misspelt_keyword
        misspelt_accum
        plain_item
        no_parameter_list
        return_type
        self_in_a_lone_script
        self_in_an_action
        do_a_function
        parameter_is_not_copy
    }
    unfinished: "Half-typed code" {
        dangling_dot
        send_without_a_value
        accum_header
        missing_semicolon
        missing_operand
    }
    plain_rust: "Ordinary mistakes" {
        misspelt_field
        misspelt_effect
        type_in_a_condition
        type_in_a_send
        use_after_move
        several_mistakes
    }
    entities: "Entities" {
        generic
        tuple_struct
        enumeration
        no_combinator
        misspelt_combinator
        two_combinators
        result_may_be_missing
        type_does_not_fit
        key_type_missing
        ranking_without_a_count
        misspelt_option
        state_is_not_clone
        state_is_not_shareable
        private_field
        deprecated_field
        with_drop
        hand_written
    }
    methods: "Methods" {
        plain_impl
        plain_impl_in_an_update
        changes_in_a_script
        self_as_a_value
        calls_another_impl
        reserved_name
        reads_an_effect
        assigns_without_mut
        wrong_type
        in_another_module
    }
    groups: "Groups" {
        missing_field
        field_of_another_type
        effect_of_another_type
        another_combinator
        member_is_not_an_entity
        member_twice
        not_a_member
        spawn_a_group
    }
    behaviours: "Behaviours" {
        wait_in_a_script
        wait_in_an_action
        wait_in_a_loop_over_a_type
        wait_in_an_accum_loop
        wait_in_a_loop_over_a_collection
        wait_in_a_closure
        wait_in_an_expression
        wait_without_a_length
        local_without_a_type
        view_after_a_wait
        local_cannot_be_kept
        two_waits_of_one_name
        no_field
        field_is_missing
        field_of_another_type
        let_mut
    }
    host: "The host" {
        spawn_a_plain_struct
        spawn_with_an_effect
        step_not_called
        action_as_a_step
        write_through_get
    }
}
