void main()
{
  sn_load_instance(sn_instance);
  MyColor = sn_color;
  MyViewPosition = sn_view_position;
  /* A mirrored primitive's faces wind the other way round. */
  bool is_front = gl_FrontFacing == (sn_handedness > 0.0);
  MyViewNormal = sn_unit(is_front ? sn_view_normal : -sn_view_normal);

  vec4 color = MyFrag();
  float alpha = clamp(color.a, 0.0, 1.0);
  sn_out_color = vec4(color.rgb * alpha, alpha);
}
